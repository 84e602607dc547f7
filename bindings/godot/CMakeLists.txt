# The native half of the Godot extension. It needs nothing of Godot's to build.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(spall_godot MODULE ${sources})
spall_seal_library(spall_godot spall_godot_start)
target_compile_options(spall_godot PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
target_link_libraries(spall_godot PRIVATE spall_c_calls)
set_target_properties(spall_godot PROPERTIES PREFIX "")
