# Sourced by ./dev. Builds, checks and tests the Python package, in bindings/python.

[ "$toolchain" != system ] || fail "this needs Python's packages from conda-forge. Install micromamba, mamba or conda."
source "$root/scripts/package.sh"

# From Python 3.12 on, one wheel serves every version. 3.11 needs its own, so the user's Python decides.
use_python() {
  local version=3.12 packages
  PATH=${PATH//"$CONDA_PREFIX/bin:"/} "${SPALL_PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' \
    2>/dev/null && version=3.11
  packages=$(mktemp)
  { cat "$root/bindings/python/environment.yml" && echo "  - python=$version"; } >"$packages"
  python_tools=$(environment_of "$packages")/bin
  has_environment "${python_tools%/bin}" || create_environment "$packages" "Python $version and its packages (about 800 MB)"
  rm "$packages"
}

build_python() {
  use_python
  configure
  grep -qxF "SPALL_PYTHON:FILEPATH=$python_tools/python" "$build_dir/CMakeCache.txt" ||
    cmake "$build_dir" --log-level=WARNING -U 'Python_*' -U '_Python_*' -U 'NB_*' -DSPALL_PYTHON:FILEPATH="$python_tools/python"
  build spall_python
}

wheel() (
  build_python
  local stage=$build_dir/wheel
  rm -rf "$stage" "$build_dir"/spall-*.whl
  bundle "$build_dir"/bindings/python/spall/_core*.so "$stage/unused" "$stage/licences" nlohmann/json.hpp
  mkdir "$stage"/licences/{nanobind,robin_map}
  cp "$python_tools"/../lib/python3.??/site-packages/nanobind-*-info/licenses/LICENSE "$stage/licences/nanobind"
  sed '/\*\//q' "$python_tools"/../lib/python3.??/site-packages/nanobind/ext/robin_map/include/tsl/robin_map.h \
    >"$stage/licences/robin_map/LICENSE"
  cd "$root"
  "$python_tools/python" - "$stage" >"$stage/log" <<'PYTHON' || fail "$(cat "$stage/log")"
import sys
from scikit_build_core.build import build_wheel

settings = {"source-dir": "bindings/python/built", "define.SPALL_WHEEL_FOLDER": sys.argv[1], "args": "-Wno-unused-cli"}
build_wheel(sys.argv[1], {"cmake." + key: value for key, value in settings.items()})
PYTHON
  PATH=$python_tools:$PATH auditwheel repair --zip-compression-level 3 --wheel-dir "$build_dir" "$stage"/spall-*.whl \
    2>"$stage/log" || fail "$(cat "$stage/log")"
  echo "Wrote" "$build_dir"/spall-*.whl
)

# The tests meet the wheel as a user does, installed in an environment that has no path to the build.
python_test() {
  wheel
  use_python
  local installed=$root/build/wheel/installed
  build_dir=$root/build
  build spall
  "$python_tools/python" -m venv --system-site-packages --without-pip "$installed"
  "$installed/bin/python" -m pip install --quiet --no-index --root-user-action=ignore "$build_dir"/spall-*.whl
  cd "$root"
  SPALL=$build_dir/spall PATH=$installed/bin:$PATH python -m pytest -q -o testpaths=bindings/python/tests "$@"
}

lint_python() {
  local format=(--check) sources=("$root"/bindings/{python,blender})
  [ "${1:-}" != --fix ] || format=()
  "$python_tools/ruff" format --quiet ${format[@]+"${format[@]}"} "${sources[@]}" || fail "./dev lint --fix lays the code out"
  "$python_tools/ruff" check --quiet "${sources[@]}" || fail "ruff found faults"
  # The package is read from the build, which adds the types of its native part and of its options.
  "$python_tools/mypy" --no-error-summary "$build_dir/bindings/python/spall" "$root"/bindings/python/*.py \
    "$root/bindings/blender/spall_blender" || fail "mypy found faults"
}
