# The native part of the Python package. The whole package can be imported from this folder of the build.
if(NOT SKBUILD)
  set(Python_EXECUTABLE ${SPALL_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/spall)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(spall_core_module STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
spall_compile_options(spall_core_module)
set_target_properties(spall_core_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(spall_core_module PRIVATE spall_simulation spall_io $<TARGET_NAME_IF_EXISTS:spall_gpu>)
if(TARGET spall_render)
  target_link_libraries(spall_core_module PRIVATE spall_render)
  target_compile_definitions(spall_core_module PRIVATE SPALL_HAS_RENDERER)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Whichever C++ runtime the interpreter has loaded already may be older than the compiler's.
  target_link_options(spall_core_module PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()

nanobind_add_stub(spall_core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS spall_core_module)
set(schema ${PROJECT_SOURCE_DIR}/docs/scene.schema.json)
add_custom_command(OUTPUT ${package}/options.py DEPENDS write_options.py ${schema} VERBATIM
                   COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_options.py ${schema} ${package}/options.py)
add_custom_target(spall_python ALL DEPENDS ${package}/options.py)
add_dependencies(spall_python spall_core_stub)

if(NOT SKBUILD)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/spall spall/*)
  file(MAKE_DIRECTORY ${package})
  foreach(script ${scripts})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/spall/${script} ${package}/${script} SYMBOLIC)
  endforeach()
endif()

# Libraries outside the system's folders stay where they are, unless auditwheel copies them in.
set_target_properties(spall_core_module PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS spall_core_module LIBRARY DESTINATION spall COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi ${package}/options.py DESTINATION spall COMPONENT python EXCLUDE_FROM_ALL)
