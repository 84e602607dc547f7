set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(${CMAKE_CURRENT_LIST_DIR}/unity.cmake)

function(spall_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(MSVC)
    # SPALL_FIELDS needs __VA_OPT__, and a batch of sources many sections.
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /Zc:preprocessor /bigobj)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  else()
    # A game's own -ffast-math would undo the checks for NaN, and the same bits everywhere.
    if(NOT PROJECT_IS_TOP_LEVEL)
      target_compile_options(${target} PRIVATE -fno-fast-math)
    endif()
    # Fused multiply-adds round differently, so they would make results depend on the processor.
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
                                             -Wall -Wextra -Wno-missing-field-initializers)
  endif()
  if(NOT MSVC AND NOT EMSCRIPTEN)
    # A game may link the libraries into a shared one of its own.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT MSVC)
    # Clang 21 has been seen to mix up the terms of a sum of matrices in this pass, as in `lump_together`.
    target_compile_options(${target} PRIVATE -fno-slp-vectorize)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # On x86-64, g++ 12 drops the rounding from a pair of doubles that goes to floats and back in this pass.
    target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # MinGW's g++ keeps values in the registers that its own copy of an inline function spares, and the linker may then
    # choose another source's copy, which does not spare them.
    target_compile_options(${target} PRIVATE -fno-ipa-ra)
  endif()
  if(CMAKE_UNITY_BUILD)
    spall_batch_sources(${target})
  endif()
endfunction()

# Sets the variable `name` to what links `library`. Once installed, that is spall::NAME, for which
# spall-config.cmake takes the archive's own copy, or else the system's.
macro(spall_dependency name library)
  set(${name} $<BUILD_INTERFACE:${library}> $<INSTALL_INTERFACE:spall::${name}>)
endmacro()

# spall_module(NAME LIBRARIES...) builds src/NAME as the library spall_NAME.
function(spall_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  if(NOT sources)
    add_library(spall_${name} INTERFACE)
    target_link_libraries(spall_${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(spall_${name} STATIC ${sources})
  spall_compile_options(spall_${name})
  target_link_libraries(spall_${name} PUBLIC ${ARGN})
endfunction()
