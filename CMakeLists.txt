cmake_minimum_required(VERSION 3.25)
project(spall VERSION 0.1.0 DESCRIPTION "A destruction engine for games and effects" LANGUAGES C CXX)

option(SPALL_BUILD_IO "Build the file formats and the spall command" ${PROJECT_IS_TOP_LEVEL})
option(SPALL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SPALL_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/modules.cmake)
find_package(Threads REQUIRED)
find_package(hwy CONFIG REQUIRED)

# The simulation. Each folder may include only the folders listed before it.
spall_module(core Threads::Threads hwy::hwy)
spall_module(geometry spall_core)
spall_module(collision spall_geometry)
spall_module(asset spall_collision)
spall_module(fracture spall_asset)
spall_module(damage spall_asset)
spall_module(solver spall_asset)
spall_module(world spall_solver spall_fracture spall_damage)
spall_module(content spall_fracture spall_damage)
add_library(spall_simulation INTERFACE)
target_link_libraries(spall_simulation INTERFACE spall_world spall_content)
add_library(spall::spall ALIAS spall_simulation)

# Optional parts, each with dependencies of its own.
foreach(folder src/gpu src/io src/render src/audio scenes scenes/validation apps)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(SPALL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SPALL_BUILD_BENCH AND EXISTS ${PROJECT_SOURCE_DIR}/bench/CMakeLists.txt)
  add_subdirectory(bench)
endif()
