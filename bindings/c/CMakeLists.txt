# All of spall_c.h but its files, which the Godot extension is built on too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "files[.]cpp$")
add_library(spall_c_calls OBJECT ${sources})
spall_compile_options(spall_c_calls)
target_compile_definitions(spall_c_calls PUBLIC SPALL_C_BUILDING)
# The time goes into the engine.
target_compile_options(spall_c_calls PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
target_link_libraries(spall_c_calls PUBLIC spall_simulation spall_player)

# For a library that is loaded into a host with a C++ runtime of its own. Only names that match `exported` show.
function(spall_seal_library target exported)
  spall_compile_options(${target})
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${exported})
  elseif(UNIX)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${exported}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script},--gc-sections
                                          $<$<CONFIG:Release>:-static-libstdc++>)
  endif()
endfunction()

if(TARGET spall_io)
  add_library(spall_c SHARED files.cpp)
else()
  add_library(spall_c SHARED no_files.cpp)
endif()
spall_seal_library(spall_c spall_*)
target_link_libraries(spall_c PRIVATE $<BUILD_INTERFACE:spall_c_calls> $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:spall_io>>)
# Its users need no C++. The version is that of the binary interface, which only grows.
set_target_properties(spall_c PROPERTIES INTERFACE_COMPILE_FEATURES "" SOVERSION 1 INSTALL_RPATH "$ORIGIN:$ORIGIN/spall")
if(WIN32)
  set_target_properties(spall_c PROPERTIES PREFIX "")
endif()
add_library(spall::c ALIAS spall_c)
