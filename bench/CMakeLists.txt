find_package(CLI11 CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  message(STATUS "Leaving out the benchmarks, which need CLI11 and nlohmann_json")
  return()
endif()

set(SPALL_BENCH_PEERS "" CACHE FILEPATH "A CMake file that adds further peers to spall_bench")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT TARGET spall_io)
  list(FILTER sources EXCLUDE REGEX "(vehicle|agreement|collapse)_benchmarks")
endif()
add_executable(spall_bench ${sources})
spall_compile_options(spall_bench)
set_target_properties(spall_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spall_bench PRIVATE spall_scenes CLI11::CLI11 nlohmann_json::nlohmann_json
                                          $<TARGET_NAME_IF_EXISTS:spall_gpu> $<TARGET_NAME_IF_EXISTS:spall_io>)
# It only parses options and prints, and optimising its two libraries would take longer than all the rest.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

find_package(Bullet MODULE QUIET)
if(BULLET_FOUND)
  target_sources(spall_bench PRIVATE peers/bullet_engine.cpp)
  target_include_directories(spall_bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(spall_bench PRIVATE ${BULLET_LIBRARIES})
else()
  message(STATUS "The benchmarks will run without Bullet, which was not found")
endif()

set_property(SOURCE agreement_benchmarks.cpp collapse_benchmarks.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             SPALL_SHOWCASES="${PROJECT_SOURCE_DIR}/scenes/showcase")
target_link_libraries(spall_bench PRIVATE spall_fracture)
set_property(SOURCE fracture_benchmarks.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             $<$<TARGET_EXISTS:spall_io>:SPALL_HAS_IO>)
set_property(SOURCE fracture_peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             SPALL_FRACTURE_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/fracture_peers"
             SPALL_BENCH_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}")
find_library(VORO_LIBRARY voro++)
find_path(VORO_INCLUDE_DIR voro++/voro++.hh)
if(VORO_LIBRARY AND VORO_INCLUDE_DIR)
  set_property(SOURCE fracture_peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS SPALL_HAS_VORO)
  target_include_directories(spall_bench SYSTEM PRIVATE ${VORO_INCLUDE_DIR})
  target_link_libraries(spall_bench PRIVATE ${VORO_LIBRARY})
endif()

if(SPALL_BENCH_PEERS)
  include(${SPALL_BENCH_PEERS})
endif()
