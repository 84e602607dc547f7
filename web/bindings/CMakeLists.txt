# Only ../CMakeLists.txt links the bindings. They are compiled natively too, so that they are linted and a change to
# the engine that breaks them shows at once.
if(NOT TARGET spall_gpu OR NOT TARGET spall_player OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spall_web_bindings OBJECT ${sources})
spall_compile_options(spall_web_bindings)
target_compile_options(spall_web_bindings PRIVATE -O0)
