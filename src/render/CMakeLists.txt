find_package(PNG QUIET)
find_package(JPEG QUIET)
find_package(nlohmann_json QUIET)
if(NOT TARGET spall_gpu OR NOT PNG_FOUND OR NOT JPEG_FOUND OR NOT nlohmann_json_FOUND)
  message(STATUS "The renderer is left out: it needs wgpu-native, libpng, libjpeg and nlohmann_json")
  return()
endif()

spall_module(render spall_world spall_gpu spall_looks)
target_link_libraries(spall_render PRIVATE PNG::PNG JPEG::JPEG nlohmann_json::nlohmann_json)

set(lighting shaders/frame.wgsl shaders/screen.wgsl shaders/light.wgsl)
spall_embed(spall_render scene_shader ${lighting} shaders/landscape.wgsl shaders/pieces.wgsl shaders/surfaces.wgsl
            shaders/crowd.wgsl)
spall_embed(spall_render finish_shader ${lighting} shaders/finish.wgsl)
spall_embed(spall_render pattern_shader shaders/screen.wgsl shaders/patterns.wgsl)
spall_embed(spall_render overlay_shader shaders/overlay.wgsl)
