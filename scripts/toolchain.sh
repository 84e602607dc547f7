# Sourced by ./dev. Installs the toolchain if it is missing, puts it in the environment, and sets `toolchain`, `cache`
# and `jobs`.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/spall
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

fail() {
  echo "dev: $*" >&2
  exit 1
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

conda_tool() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$tool" 2>/dev/null && return
  done
  return 1
}

# An environment's folder is named after the file that lists its packages.
environment_of() { echo "$cache/env-$(sha256 "$1" | cut -c1-12)"; }

has_environment() { [ -d "$1/conda-meta" ] && [ ! -e "$1.unfinished" ]; }

# create_environment FILE WHAT
create_environment() (
  environment=$(environment_of "$1")
  mkdir -p "$cache"
  exec 9>"$environment.lock"
  if command -v flock >/dev/null; then flock 9; fi
  if has_environment "$environment"; then return; fi
  echo "Installing $2 into $environment, once." >&2
  # The mark outlives an interrupted install, which is then made afresh.
  touch "$environment.unfinished"
  rm -rf "$environment"
  packages=()
  while read -r package; do packages+=("$package"); done < <(sed -n '/^dependencies:/,$s/^ *- *//p' "$1")
  "$(conda_tool)" create --yes --quiet --prefix "$environment" --override-channels --channel conda-forge "${packages[@]}" >&2
  rm "$environment.unfinished"
)

# install_npm_packages FOLDER
install_npm_packages() (
  cd "$1"
  [ node_modules/.installed -nt package.json ] && return
  command -v npm >/dev/null || fail "this needs Node.js and npm"
  npm install --loglevel=error --no-package-lock --no-audit --no-fund >&2
  touch node_modules/.installed
)

use_conda() {
  has_environment "$environment" || create_environment "$root/environment.yml" "the toolchain (about 2 GB)"
  environment=$(cd "$environment" && pwd -P)
  toolchain=${environment##*/}
  export CONDA_PREFIX=$environment CMAKE_PREFIX_PATH=$environment PATH=$environment/bin:$PATH CC=clang CXX=clang++
  export LDFLAGS="-fuse-ld=lld -Wl,-rpath,$environment/lib -L$environment/lib"
}

# install_debian_packages PACKAGE...
install_debian_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  command -v apt-get >/dev/null || fail "this needs Debian or Ubuntu, for: ${missing[*]}"
  echo "Installing system packages: ${missing[*]}" >&2
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

use_system() {
  toolchain=system
  command -v apt-get >/dev/null ||
    fail "this needs micromamba, mamba or conda, or else Debian or Ubuntu. docs/install.md shows how to use plain CMake."
  install_debian_packages g++ cmake ninja-build ccache git libhwy-dev nlohmann-json3-dev libcli11-dev libassimp-dev \
    libdraco-dev libmeshoptimizer-dev zlib1g-dev libgtest-dev libgmock-dev python3
  echo "Using system packages, so the GPU back end and the viewer are left out." \
    "To get them, install micromamba, mamba or conda and run ./dev again." >&2
}

environment=$(environment_of "$root/environment.yml")
case ${SPALL_TOOLCHAIN:-} in
  system) use_system ;;
  '') if has_environment "$environment" || conda_tool >/dev/null; then use_conda; else use_system; fi ;;
  *) fail "SPALL_TOOLCHAIN is either \"system\" or unset" ;;
esac

# With paths made relative, every clone shares one compiler cache.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=locale
