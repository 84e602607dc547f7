# spall_embed(TARGET NAME FILES...) joins text files, in order, into `const char* const spall::NAME` within TARGET.
# Declare it where it is used: `extern const char* const NAME;`.
if(CMAKE_SCRIPT_MODE_FILE)
  set(bytes "")
  foreach(file ${FILES})
    file(READ ${file} text)
    if(file MATCHES "\\.wgsl$")
      # Comments are a fifth of the shaders' compressed size.
      string(REGEX REPLACE " *//[^\n]*" "" text "${text}")
    endif()
    string(HEX "${text}" hex)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
    string(APPEND bytes "${characters}\n")
  endforeach()
  file(WRITE ${OUTPUT} "namespace spall {\nstatic const char text[] = {\n${bytes}0};\n"
                       "extern const char* const ${NAME} = text;\n}\n")
  return()
endif()

function(spall_embed target name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set(files "")
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} "-DFILES=${files}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
