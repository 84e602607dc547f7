# An outside project that links each component of the archive. scripts/check_install.sh builds it.
cmake_minimum_required(VERSION 3.25)
project(components LANGUAGES CXX)
find_package(spall 0.1 REQUIRED COMPONENTS io c OPTIONAL_COMPONENTS gpu)
add_executable(components components.cpp)
target_link_libraries(components PRIVATE spall::spall spall::io spall::c $<TARGET_NAME_IF_EXISTS:spall::gpu>)
