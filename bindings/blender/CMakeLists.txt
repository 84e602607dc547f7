add_executable(spall-bake EXCLUDE_FROM_ALL bake.cpp)
spall_compile_options(spall-bake)
target_link_libraries(spall-bake PRIVATE spall_io)
# Leaves room for the path that the add-on's copy gets.
set_target_properties(spall-bake PROPERTIES BUILD_RPATH "$ORIGIN/../../bindings/blender")
