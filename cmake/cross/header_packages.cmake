# Highway, nlohmann_json and CLI11 serve as headers alone, so a cross build takes the builder's own, from SPALL_HEADERS.
# That folder's other headers are for the wrong machine, so these are linked into one of their own.
set(headers ${CMAKE_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
set(packages hwy nlohmann_json CLI11)
set(folders hwy nlohmann CLI)
foreach(package folder IN ZIP_LISTS packages folders)
  file(CREATE_LINK ${SPALL_HEADERS}/${folder} ${headers}/${folder} SYMBOLIC)
  add_library(${package}::${package} INTERFACE IMPORTED)
  target_include_directories(${package}::${package} INTERFACE ${headers})
  string(TOLOWER ${package} name)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${name}-config.cmake "")
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${name}-config-version.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
endforeach()
# NEON or SSE2, with no choice at run time. MinGW could not use AVX anyway, since it does not align the stack for it.
target_compile_definitions(hwy::hwy INTERFACE HWY_COMPILE_ONLY_STATIC)
