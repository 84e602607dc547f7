foreach(program api_test play_scene)
  add_executable(c_${program} ${program}.c)
  # The C++ linker brings the sanitizers' runtime.
  set_target_properties(c_${program} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX UNITY_BUILD OFF)
  target_compile_options(c_${program} PRIVATE $<$<NOT:$<C_COMPILER_ID:MSVC>>:-O0 -Wall -Wextra -pedantic-errors>)
  target_link_libraries(c_${program} PRIVATE spall::c $<$<PLATFORM_ID:Linux>:m>)
endforeach()
add_test(NAME C.Api COMMAND c_api_test ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
set_tests_properties(C.Api PROPERTIES LABELS c)
if(Python3_FOUND)
  add_test(NAME SlowOthers.StoredHashesThroughC
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_hashes.py $<TARGET_FILE:c_play_scene>)
  set_tests_properties(SlowOthers.StoredHashesThroughC PROPERTIES LABELS c)
endif()
