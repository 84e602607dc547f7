# Sourced by `./dev package`. Leaves the archive in build/, and its files in build/package.

# bundle BINARY LIBRARIES LICENCES [HEADER...]
bundle() {
  if [ "$toolchain" = system ]; then export SPALL_TOOLCHAIN=system; fi
  SPALL_CONDA=$(conda_tool || true) python3 "$root/scripts/bundle.py" "$@"
}

# The linker's own path names the toolchain's folder first.
set_search_path() { cmake -DFILE="$1" -DPATH="$2" -P "$root/cmake/search_path.cmake"; }

project_version() { sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build_dir/CMakeCache.txt"; }

package() {
  local name stage=$build_dir/package
  name=spall-$(project_version)-$(uname)
  rm -rf "$stage" "$build_dir"/spall-*-"$(uname)".tar.gz
  cmake --install "$build_dir" --prefix "$stage" --strip >/dev/null
  if [ "$(uname)" = Linux ]; then
    local libraries=$stage/lib/spall
    bundle "$build_dir/spall" "$libraries/program" "$stage/share/doc/spall/licences" nlohmann/json.hpp CLI/CLI.hpp
    # A game that links the libraries must keep its own C++ runtime and window system, so those stay apart.
    find "$libraries/program" -regextype posix-extended -regex '.*/lib(hwy|iconv|z|draco|meshoptimizer|wgpu_native)\.so.*' \
      -exec mv -t "$libraries" {} +
    set_search_path "$stage"/lib/libspall_c.so.1 '$ORIGIN:$ORIGIN/spall'
    set_search_path "$stage/bin/spall" '$ORIGIN/../lib/spall:$ORIGIN/../lib/spall/program'
  else
    echo "Other projects' libraries are bundled on Linux only, so this archive needs them beside it." >&2
  fi
  ln -sfn package "$build_dir/$name"
  (cd "$build_dir" && tar -czf "$name.tar.gz" "$name"/*)
  rm "$build_dir/$name"
  echo "Wrote $build_dir/$name.tar.gz"
}
