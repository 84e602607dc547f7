# For ./dev test --csharp.
channels:
  - conda-forge
dependencies:
  - dotnet-sdk=10
