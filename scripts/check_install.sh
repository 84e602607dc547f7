#!/usr/bin/env bash
# Run with `./dev exec`, after `./dev package`. Builds and runs the examples as an outside project: against the unpacked
# archive, and through FetchContent from this repository's last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Unoptimised and in batches, since FetchContent compiles Spall again.
configure_examples() {
  cmake -S "$root/examples" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -B "$@"
}

mkdir prefix
tar -xzf "$root"/build/spall-*.tar.gz -C prefix --strip-components=1
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' >corner.obj
prefix/bin/spall smash corner.obj --pieces 10 --steps 40 -o corner.glb

configure_examples installed -DCMAKE_PREFIX_PATH="$work/prefix"
CCACHE_BASEDIR=$work cmake --build installed -- --quiet
ctest --test-dir installed --output-on-failure --no-tests=error

configure_examples fetched -DSPALL_REPOSITORY="file://$root"
CCACHE_BASEDIR=$work cmake --build fetched --target breakable_wall -- --quiet
fetched/breakable_wall
