# `./dev wheel` gives this to scikit-build-core in place of the project, to pack what it has built already.
cmake_minimum_required(VERSION 3.25)
project(spall_wheel NONE)
add_custom_target(spall_python)
install(SCRIPT ${SPALL_WHEEL_FOLDER}/../bindings/python/cmake_install.cmake COMPONENT python)
install(DIRECTORY ${SPALL_WHEEL_FOLDER}/licences/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled COMPONENT python)
