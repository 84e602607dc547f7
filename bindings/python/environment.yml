# Python's packages. scripts/python.sh adds the version of Python itself.
name: spall-python
channels:
  - conda-forge
dependencies:
  - nanobind=2.12
  - scikit-build-core=1.1
  - auditwheel=6
  - patchelf
  - pip
  - numpy=2
  - distributed=2026
  - pillow=12
  - tqdm=4
  - libvulkan-loader
  - mesa-lavapipe
  - pytest=9
  - ruff=0.16
  - mypy=1.20
