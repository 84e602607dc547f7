# The WebAssembly compiler that ./dev pack installs. Headers, CMake and ccache come from ../../environment.yml.
name: spall-emscripten
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
  - nodejs=22
