# Sourced by ./dev. Packs and tests the Blender add-on, in bindings/blender.

source "$root/scripts/package.sh"

blender_addon() {
  [ "$(uname)" = Linux ] || fail "the add-on's libraries can be bundled on Linux only"
  configure
  build spall-bake
  local engine=$build_dir/bindings/blender/engine
  addon=$build_dir/spall-blender-$(project_version).zip
  rm -rf "$engine" "$build_dir"/spall-blender-*.zip
  bundle "$build_dir/bindings/blender/spall-bake" "$engine/lib" "$engine/licences" nlohmann/json.hpp
  strip -o "$engine/spall-bake" "$build_dir/bindings/blender/spall-bake"
  set_search_path "$engine/spall-bake" '$ORIGIN/lib'
  python3 "$root/bindings/blender/pack.py" "$engine" "$(project_version)" "$addon"
  echo "Wrote $addon"
}

# Blender runs with a home of its own, and with nothing of the toolchain's, whose Python it would take for its own.
blender_test() (
  blender=$(command -v "${BLENDER:-blender}") || fail "this needs blender on the PATH, or its path in BLENDER"
  blender_addon
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  env -i HOME="$home" TMPDIR="$home" PATH=/usr/bin:/bin LANG=C.UTF-8 "$blender" --background --factory-startup -noaudio \
    --python-exit-code 1 --python "$root/bindings/blender/tests/test_addon.py" -- "$addon" "$@"
)
