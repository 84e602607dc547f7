# `cmake --install`, and the relocatable package file. scripts/package.sh makes an archive of them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spall)
add_custom_target(installed)

# Each component has its own file of targets, so a game that wants the simulation alone needs only its dependencies.
function(spall_install_component component)
  foreach(target ${ARGN})
    string(REGEX REPLACE "^spall_" "" name ${target})
    string(REGEX REPLACE "^simulation$" spall name ${name})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  add_dependencies(installed ${ARGN})
  install(TARGETS ${ARGN} EXPORT spall-${component} COMPONENT ${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT spall-${component} NAMESPACE spall:: DESTINATION ${package_folder} COMPONENT ${component})
endfunction()

spall_install_component(simulation spall_simulation ${simulation_modules})
set(parts_of_io spall_looks)
foreach(component player io gpu c)
  if(TARGET spall_${component})
    spall_install_component(${component} spall_${component} ${parts_of_${component}})
  endif()
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/spall-config.cmake.in spall-config.cmake @ONLY)
write_basic_package_version_file(spall-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/spall-config.cmake ${PROJECT_BINARY_DIR}/spall-config-version.cmake
        DESTINATION ${package_folder} COMPONENT simulation)
install(DIRECTORY include/spall TYPE INCLUDE COMPONENT simulation)
install(FILES LICENSE TYPE DOC COMPONENT simulation)
install(DIRECTORY examples/csharp DESTINATION ${CMAKE_INSTALL_DATADIR}/spall COMPONENT docs)
install(DIRECTORY docs/ TYPE DOC COMPONENT docs)

if(TARGET spall)
  add_dependencies(installed spall)
  # Leaves room for the path that the archive's copy gets.
  set_target_properties(spall PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/spall:$ORIGIN/../lib/spall/program")
  install(TARGETS spall COMPONENT program)
endif()
