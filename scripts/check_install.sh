#!/usr/bin/env bash
# Run with `./dev exec`, after `./dev package`. Builds and runs the examples as an outside project: against the unpacked
# archive, with the system's own CMake and g++, and through FetchContent from this repository's last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

bare() { env -i PATH=/usr/local/bin:/usr/bin:/bin "$@"; }

mkdir prefix
tar -xzf "$root"/build/spall-*-"$(uname)".tar.gz -C prefix --strip-components=1
if bare ldd prefix/bin/spall | grep '=>' | grep -Ev "=> $work/|lib(c|m|dl|rt|pthread)\.so"; then
  echo "The archive's program needs those libraries from outside it." >&2
  exit 1
fi
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' >corner.obj
bare prefix/bin/spall smash corner.obj --pieces 10 --steps 40 -o corner.glb

bare cmake -S "$root/examples" -B installed --log-level=WARNING -DCMAKE_PREFIX_PATH="$work/prefix"
bare cmake --build installed --parallel "$(getconf _NPROCESSORS_ONLN)" -- --quiet
bare ctest --test-dir installed --output-on-failure --no-tests=error

bare cmake -S "$root/tests/install" -B components --log-level=WARNING -DCMAKE_PREFIX_PATH="$work/prefix"
bare cmake --build components -- --quiet
bare components/components corner.glb

sed -n '/^```c$/,/^```$/{/^```/!p}' "$root/docs/c.md" >wall.c
ln -s prefix spall
bare bash -c "$(grep '^cc ' "$root/docs/c.md")"

# Unoptimised and in batches, since FetchContent compiles Spall again.
cmake -S "$root/examples" -B fetched -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DSPALL_REPOSITORY="file://$root"
CCACHE_BASEDIR=$work cmake --build fetched --target breakable_wall -- --quiet
fetched/breakable_wall
