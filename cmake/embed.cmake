# spall_embed(TARGET NAME FILES...) joins text files, in order, into `const char* const spall::NAME` within TARGET.
# Headers among them are laws, and become WGSL. Declare it where it is used: `extern const char* const NAME;`.
# A NAME with an extension gives a plain file in the build folder instead.
if(CMAKE_SCRIPT_MODE_FILE)
  include(${CMAKE_CURRENT_LIST_DIR}/laws.cmake)
  set(whole "")
  foreach(file ${FILES})
    file(READ ${file} text)
    if(file MATCHES "\\.(wgsl|h)$")
      # Comments are a fifth of the shaders' compressed size.
      string(REGEX REPLACE " *//[^\n]*" "" text "${text}")
    endif()
    if(file MATCHES "\\.h$")
      laws_to_wgsl(text)
    endif()
    string(APPEND whole "${text}")
  endforeach()
  if(NOT OUTPUT MATCHES "\\.cpp$")
    file(WRITE ${OUTPUT} "${whole}")
    return()
  endif()
  string(HEX "${whole}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  file(WRITE ${OUTPUT} "namespace spall {\nstatic const char text[] = {\n${bytes}0};\n"
                       "extern const char* const ${NAME} = text;\n}\n")
  return()
endif()

function(spall_embed target name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  if(NOT name MATCHES "\\.")
    string(APPEND output .cpp)
  endif()
  set(files "")
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} "-DFILES=${files}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/laws.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# The GPU back end's whole program.
function(spall_embed_solver target name)
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src)
  file(GLOB laws CONFIGURE_DEPENDS ${source}/laws/constants.h ${source}/laws/*-inl.h)
  list(FILTER laws EXCLUDE REGEX "wide-inl.h$")
  file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${source}/gpu/shaders/*.wgsl)
  spall_embed(${target} ${name} ${laws} ${shaders})
endfunction()
