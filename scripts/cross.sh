# Sourced by `./dev cross`. Builds for another machine in build-PLATFORM, and tests the result in an emulator.

cross() {
  local platform=${1:-} compiler runner suffix='' io=OFF headers=/usr/include
  build_dir=$root/build-$platform
  local stage=$build_dir/package
  case $platform in
    arm64)
      install_debian_packages g++-aarch64-linux-gnu qemu-user
      compiler=(aarch64-linux-gnu-gcc -Wl,-rpath,"$stage/lib") runner=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
    windows)
      install_debian_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64
      export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEPATH=$stage/bin LC_ALL=C.UTF-8
      compiler=(x86_64-w64-mingw32-gcc-posix) runner=(wine) suffix=.exe io=ON ;;
    *) fail "cross needs arm64 or windows" ;;
  esac
  [ "$toolchain" = system ] || headers=$CONDA_PREFIX/include
  unset CC CXX LDFLAGS CMAKE_PREFIX_PATH
  cmake -S "$root" --preset release -B "$build_dir" --toolchain "$root/cmake/cross/$platform.cmake" --log-level=WARNING \
    -DSPALL_HEADERS="$headers" -DSPALL_BUILD_IO=$io -DSPALL_MESH_CODECS=OFF -DSPALL_BUILD_{GPU,EXAMPLES,TESTS,BENCH}=OFF
  build all
  rm -rf "$stage"
  cmake --install "$build_dir" --prefix "$stage" --strip >/dev/null

  local test
  for test in api_test play_scene; do
    "${compiler[@]}" -std=c99 -I"$stage/include" "$root/tests/c/$test.c" -L"$stage/lib" -lspall_c -lm -o "$build_dir/$test$suffix"
  done
  (cd "$build_dir" && "${runner[@]}" "./api_test$suffix" "$root/tests/c/fixtures")
  python3 "$root/tests/c/check_hashes.py" "${runner[@]}" "$build_dir/play_scene$suffix"
  if [ "$platform" = windows ]; then python3 "$root/tests/cli/check_windows.py" wine "$stage/bin/spall.exe"; fi
  echo "Passed. The $platform build is in $stage"
}
