#!/usr/bin/env bash
# Run with `./dev exec`, after `./dev package`. Builds and runs the examples as an outside project: against the unpacked
# archive and, with --fetch, also through FetchContent from this repository's last commit, which compiles Spall again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build_examples() {
  local folder=$1
  shift
  cmake -S "$root/examples" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" "$@"
  CCACHE_BASEDIR=$work cmake --build "$folder" -- --quiet
  ctest --test-dir "$folder" --output-on-failure --no-tests=error
}

mkdir prefix
tar -xzf "$root"/build/spall-*.tar.gz -C prefix --strip-components=1
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' >corner.obj
prefix/bin/spall smash corner.obj --pieces 10 --steps 40 -o corner.glb
build_examples installed -DCMAKE_PREFIX_PATH="$work/prefix"
if [ "${1:-}" = --fetch ]; then build_examples fetched -DSPALL_REPOSITORY="file://$root"; fi
