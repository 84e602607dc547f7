find_package(nlohmann_json 3.11 CONFIG REQUIRED)

# Scenes and reports, from text to text. It touches no file, so it also serves where there are none.
file(GLOB player_sources CONFIGURE_DEPENDS text/*.cpp scene/*.cpp)
add_library(spall_player STATIC ${player_sources})
spall_compile_options(spall_player)
target_link_libraries(spall_player PUBLIC spall_simulation PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
add_library(spall::player ALIAS spall_player)

if(NOT SPALL_BUILD_IO)
  return()
endif()

find_package(assimp CONFIG REQUIRED)
find_package(draco CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
file(GLOB io_sources CONFIGURE_DEPENDS files/*.cpp gltf/*.cpp)
add_library(spall_io STATIC ${io_sources})
spall_compile_options(spall_io)
target_link_libraries(spall_io PUBLIC spall_player PRIVATE assimp::assimp draco::draco meshoptimizer::meshoptimizer)
add_library(spall::io ALIAS spall_io)
