find_package(nlohmann_json 3.11 CONFIG REQUIRED)
if(NOT WIN32)
  # Where GNU libiconv is installed, its header hides the C library's and renames the functions.
  find_library(SPALL_LIBICONV iconv)
  if(SPALL_LIBICONV)
    set(Iconv_IS_BUILT_IN FALSE)
  endif()
  find_package(Iconv REQUIRED)
  set(SPALL_ICONV_IS_BUILT_IN "${Iconv_IS_BUILT_IN}" CACHE INTERNAL "For the installed package file")
  spall_dependency(iconv Iconv::Iconv)
endif()

# Scenes and reports, from text to text. It touches no file, so it also serves where there are none.
file(GLOB player_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/text/*.cpp *.cpp)
if(WIN32)
  list(FILTER player_sources EXCLUDE REGEX "/native_decoding[.]cpp$")
else()
  list(FILTER player_sources EXCLUDE REGEX "/native_windows_decoding[.]cpp$")
endif()
add_library(spall_player STATIC ${player_sources})
spall_compile_options(spall_player)
# The program has no use for the network or the stress solver, and so a first build leaves them out.
target_link_libraries(spall_player PUBLIC spall_character spall_structures spall_buildings $<INSTALL_INTERFACE:spall::spall>
                                   PRIVATE ${iconv} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
foreach(vehicle sedan pickup)
  spall_embed(spall_player ${vehicle}_text ${PROJECT_SOURCE_DIR}/scenes/vehicles/${vehicle}.json)
endforeach()
add_library(spall::player ALIAS spall_player)
