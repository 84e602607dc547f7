# The engine as WebAssembly. scripts/web.sh configures this with Emscripten.
cmake_minimum_required(VERSION 3.25)
project(spall_web LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
include(${root}/cmake/embed.cmake)
include(${root}/cmake/unity.cmake)

set(features -msimd128 -fwasm-exceptions -sWASM_WORKERS)
# cmake/modules.cmake gives the reasons for these.
add_compile_options(-std=c++20 ${features} -ffp-contract=off -fno-math-errno -fno-slp-vectorize)
add_compile_options(-include${root}/web/bindings/small_sort.h)
add_compile_definitions(NDEBUG HWY_COMPILE_ONLY_STATIC)
include_directories(${root}/include ${root}/src)
# Highway and nlohmann_json are used as headers alone, so the native toolchain's copies serve.
add_compile_options(-idirafter${SPALL_HEADERS})

add_executable(spall_web)
spall_embed_solver(spall_web solver.wgsl)
foreach(vehicle sedan pickup)
  spall_embed(spall_web ${vehicle}_text ${root}/scenes/vehicles/${vehicle}.json)
endforeach()
set_target_properties(spall_web PROPERTIES OUTPUT_NAME spall SUFFIX .wasm)

# These lie among code that is built for speed, but run only as something is set up or saved, or take little of a step.
set(setting_up src/core/archive.cpp src/geometry/lattice_hull.cpp src/geometry/shape_checks.cpp src/fracture/hierarchy.cpp
               src/geometry/polyhedron.cpp src/geometry/carve.cpp src/geometry/shape_mesh.cpp
               src/collision/collision_shape.cpp src/collision/collision_mesh.cpp src/collision/shape_queries.cpp
               src/laws/bond_law.cpp src/core/jobs.cpp src/core/thread_pool.cpp src/stress/clusters.cpp src/stress/load_solver.cpp
               src/stress/spring_parts.cpp
               src/dynamics/body_setup.cpp src/dynamics/cpu_backend.cpp src/dynamics/state_checks.cpp
               src/dynamics/warm_state.cpp src/dynamics/impulses.cpp src/dynamics/islands/islands.cpp
               src/dynamics/statics/statics.cpp src/dynamics/contacts/pair_order.cpp src/collision/queries.cpp)
foreach(name bonds box_grid building_frame chips courses detail fracture fragments hollow openings patterns piece_hulls piece_mesh
             portions roughen solid_sampler)
  list(APPEND setting_up src/fracture/${name}.cpp)
endforeach()
foreach(name booleans caps close_shells general_position mass_properties mesh_edits recesses repair shells solid stitch unite weld)
  list(APPEND setting_up src/geometry/${name}.cpp)
endforeach()
foreach(name contacts/cracks contacts/crowds contacts/pair_lists islands/allowance islands/knocks islands/liveness islands/nudges islands/sleep
             motion/continuous motion/hits motion/motion_step motion/restitution motion/slices
             statics/island_loads statics/island_network stepper)
  list(APPEND setting_up src/dynamics/${name}.cpp)
endforeach()
foreach(name coachwork coupling damage design_checks facets fitted_skin gunfire model network outline rounding saved_types scrap
             state_checks vehicle)
  list(APPEND setting_up src/vehicle/${name}.cpp)
endforeach()
list(JOIN setting_up "|" is_setting_up)

function(add_part name level)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/(native_[a-z_]+|draco_reader|meshopt_reader|animation[a-z_]*)\\.cpp$")
  if(NOT name STREQUAL "setting_up")
    list(FILTER sources EXCLUDE REGEX "/(${is_setting_up})$")
  endif()
  add_library(${name} OBJECT ${sources})
  target_compile_options(${name} PRIVATE ${level})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_RELOCATABLE ON)
  spall_batch_sources(${name})
  target_link_libraries(spall_web PRIVATE ${name})
endfunction()

# What runs most in a step or a cut is built for speed, and the rest for size: the whole must stay under 1 MB gzipped.
add_part(collision -O2 src/core/*.cpp src/collision/*.cpp)
add_part(dynamics -O2 src/laws/*.cpp src/stress/*.cpp src/dynamics/*.cpp)
add_part(fracture -Os src/geometry/*.cpp src/fracture/*.cpp)
add_part(vehicle -Os src/vehicle/*.cpp)
add_part(setting_up -Oz ${setting_up})
add_part(world -Oz src/world/*.cpp src/audio/*.cpp)
add_part(game -Oz src/character/*.cpp src/network/*.cpp)
add_part(content -Oz src/asset/*.cpp src/damage/*.cpp src/structures/*.cpp)
add_part(loads -Oz src/loads/*.cpp)
add_part(buildings -Oz src/buildings/*.cpp)
add_part(gpu -Oz src/gpu/*.cpp)
add_part(io -Oz src/text/*.cpp src/player/*.cpp src/io/gltf/*.cpp src/io/files/mesh_assembly.cpp)
add_part(bindings -Oz web/bindings/*.cpp)

# The output is the linker's own: web/src/runtime.ts loads it, and its sizes of memory match these. The stack lies
# first, so that an overflow traps.
target_link_options(spall_web PRIVATE -O2 ${features} --oformat=bare --no-entry -sAUTO_NATIVE_LIBRARIES=0
                                      -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=16mb -sMAXIMUM_MEMORY=2gb
                                      -sSTACK_SIZE=2mb -Wno-experimental
                                      -Wl,--stack-first,--strip-all)
# See bindings/small_numbers.cpp.
target_link_options(spall_web PRIVATE -Wl,--wrap=_ZNSt3__220__d2fixed_buffered_nEPcS0_dj
                                      -Wl,--wrap=_ZNSt3__218__d2exp_buffered_nEPcS0_dj)
