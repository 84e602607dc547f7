# Sourced by ./dev: builds the Godot extension's zip, and tests what that holds.
source "$root/scripts/package.sh"

# It is one folder, so that unpacking it in a project cannot replace that project's own project.godot.
godot_zip() {
  [ "$(uname)" = Linux ] || fail "the Godot extension is packed on Linux only"
  configure
  build spall_godot
  godot_archive=$build_dir/spall-godot-$(project_version).zip
  local stage=$build_dir/godot/spall-godot library=$build_dir/bindings/godot/spall_godot.so file
  local addon=$stage/addons/spall folder=bin/linux-$(uname -m)
  rm -rf "$build_dir/godot" "$build_dir"/spall-godot-*.zip
  mkdir -p "$addon/$folder"
  cp -R "$root"/bindings/godot/{addons,demo,project.godot} "$stage"
  cp "$root/src/looks/palettes.json" "$root/LICENSE" "$addon"

  bundle "$library" "$addon/$folder" "$addon/licences" nlohmann/json.hpp
  # Godot has loaded the system's own.
  rm -f "$addon/$folder"/lib{stdc++,gcc_s}.so*
  # An exported game needs the others beside it.
  {
    printf '\n[dependencies]\n\nlinux.%s = {\n' "$(uname -m | sed s/aarch64/arm64/)"
    for file in "$addon/$folder"/*; do echo "\"$folder/${file##*/}\": \"\","; done
    echo '}'
  } >>"$addon/spall.gdextension"
  strip -o "$addon/$folder/spall_godot.so" "$library"
  set_search_path "$addon/$folder/spall_godot.so" '$ORIGIN'
  (cd "$build_dir/godot" && cmake -E tar cf "$godot_archive" --format=zip spall-godot)
  echo "Wrote $godot_archive"
}

# Godot goes on after a script's error, and ends with status 0.
run_godot() {
  local output status=0
  output=$(timeout 300 "$godot" --headless --path . "$@" 2>&1) || status=$?
  echo "$output"
  [ $status = 0 ] && ! grep -v expected-error <<<"$output" | grep -Eq '^(SCRIPT )?ERROR' || fail "Godot found faults"
}

godot_test() (
  godot=$(command -v "${GODOT:-godot}") || fail "put Godot 4 on the PATH, or give its path in GODOT"
  godot=$(realpath -s "$godot")
  godot_zip
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  export XDG_{CONFIG,DATA,CACHE}_HOME=$work
  cd "$work" && cmake -E tar xf "$godot_archive" && cd spall-godot
  cp "$root/tests/godot/checks.gd" .
  cp -R "$root/tests/godot/editor_checks" addons
  printf '\n[editor_plugins]\nenabled=PackedStringArray("res://addons/editor_checks/plugin.cfg")\n' >>project.godot
  # A headless Godot crashes as it quits from the session in which it first finds an extension.
  mkdir .godot && echo res://addons/spall/spall.gdextension >.godot/extension_list.cfg
  run_godot --editor
  sed -n '/^```gdscript$/,/^```$/{/^```/!p}' "$root/docs/godot.md" >guide.gd
  for engine in GodotPhysics3D 'Jolt Physics'; do
    printf '[physics]\n3d/physics_engine="%s"\n' "$engine" >override.cfg
    run_godot --fixed-fps 60 --script checks.gd
  done
)
