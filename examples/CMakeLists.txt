# Also a project of its own, which shows both ways for a game to get Spall:
#   cmake -S examples -B out -DCMAKE_PREFIX_PATH=INSTALL_PREFIX
#   cmake -S examples -B out -DSPALL_REPOSITORY=GIT_URL
cmake_minimum_required(VERSION 3.25)
project(spall_examples LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
enable_testing()

if(SPALL_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(spall GIT_REPOSITORY ${SPALL_REPOSITORY} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(spall)
elseif(NOT TARGET spall::spall)
  find_package(spall 0.1 REQUIRED OPTIONAL_COMPONENTS player)
endif()

# Each example checks its own outcome, and exits with 1 if that is wrong.
function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE spall::spall ${ARGN})
  add_test(NAME Example.${name} COMMAND ${name})
endfunction()

add_example(breakable_wall)
add_example(exact_building_damage)
add_example(fracture_on_impact)
add_example(own_renderer_and_jobs)
if(TARGET spall::player)
  add_example(car spall::player)
endif()
add_example(server_led_breaks)

add_executable(shooter shooter/client.cpp shooter/game.cpp shooter/level.cpp shooter/main.cpp shooter/measures.cpp)
target_link_libraries(shooter PRIVATE spall::spall)
add_test(NAME SlowExample.shooter COMMAND shooter)

find_package(Bullet QUIET)
if(Bullet_FOUND)
  add_example(true_loads_with_bullet ${BULLET_LIBRARIES})
  target_include_directories(true_loads_with_bullet SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
endif()
