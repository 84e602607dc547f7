add_library(spall_validation STATIC cases.cpp rig.cpp block_cases.cpp beam_cases.cpp collapse_cases.cpp
                                    crack_cases.cpp granular_cases.cpp measured_cases.cpp)
spall_compile_options(spall_validation)
target_include_directories(spall_validation PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(spall_validation PUBLIC spall_simulation)

add_executable(spall-validate print_table.cpp)
spall_compile_options(spall-validate)
set_target_properties(spall-validate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spall-validate PRIVATE spall_validation $<TARGET_NAME_IF_EXISTS:spall_gpu>)

add_executable(spall-soak soak_main.cpp)
spall_compile_options(spall-soak)
set_target_properties(spall-soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spall-soak PRIVATE spall_scenes)
