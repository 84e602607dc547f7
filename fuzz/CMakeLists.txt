add_library(spall_fuzz_targets STATIC gltf.cpp meshes.cpp model.cpp network.cpp save.cpp scene.cpp sound_world.cpp
                                      ${PROJECT_SOURCE_DIR}/tests/fracture/test_meshes.cpp)
spall_compile_options(spall_fuzz_targets)
target_include_directories(spall_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(spall_fuzz_targets PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
target_link_libraries(spall_fuzz_targets PUBLIC spall_io spall_network)

if(NOT SPALL_BUILD_FUZZERS OR NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  return()
endif()
# Counters cost the tests that share this build little. Tracing comparisons would, so only the parsers do it.
foreach(module ${simulation_modules})
  target_compile_options(${module} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()
foreach(parser spall_player spall_io)
  target_compile_options(${parser} PRIVATE -fsanitize=fuzzer-no-link,undefined)
endforeach()

add_executable(spall_fuzz libfuzzer.cpp)
spall_compile_options(spall_fuzz)
set_target_properties(spall_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spall_fuzz PRIVATE spall_fuzz_targets -fsanitize=fuzzer)
