# OpenUSD, for `./dev test --usd`.
name: spall-usd
channels:
  - conda-forge
dependencies:
  - openusd=25.11
