# Sourced by ./dev. Builds, packs, serves, tests and times the npm package in web/.

[ "$toolchain" != system ] || fail "the npm package needs Emscripten from conda-forge. Install micromamba, mamba or conda."

use_emscripten() {
  local packages=$root/web/toolchain/emscripten.yml
  emscripten=$(environment_of "$packages")
  has_environment "$emscripten" || create_environment "$packages" "Emscripten (about 1 GB)"
  # Its clang must not hide the native one, so only Node, which runs the package, comes early on the path.
  mkdir -p "$emscripten/node-bin"
  ln -sf ../bin/node ../bin/npm ../bin/npx "$emscripten/node-bin"
  export PATH=$emscripten/node-bin:$PATH
}

build_wasm() (
  # The first link compiles the C and C++ libraries, which every clone then shares.
  export PATH=$PATH:$emscripten/bin EM_CACHE=$cache/emscripten-${emscripten##*-} EMCC_SKIP_SANITY_CHECK=1 EMCC_CORES=$jobs
  export EM_COMPILER_WRAPPER=ccache
  unset CC CXX LDFLAGS CMAKE_PREFIX_PATH CMAKE_CXX_COMPILER_LAUNCHER
  local folder=$root/build/web tools="$toolchain ${emscripten##*/}"
  if [ ! -f "$folder/build.ninja" ] || [ "$(cat "$folder/toolchain" 2>/dev/null)" != "$tools" ]; then
    emcmake cmake -S "$root/web" -B "$folder" -G Ninja --fresh --log-level=WARNING -DSPALL_HEADERS="$CONDA_PREFIX/include"
    echo "$tools" >"$folder/toolchain"
  fi
  cmake --build "$folder" --parallel "$jobs" "$@"
)

# Copies the linked module to web/dist, made smaller. Emscripten would do this itself, but with options that the
# packaged Binaryen lacks, and afresh in each clone. Functions that are alike are put within gzip's window of one
# another, which saves 8% as long as they are not inlined. The lowest kilobyte is the far end of the stack.
shrink_wasm() {
  local linked=$root/build/web/spall.wasm order=$root/web/toolchain/order-functions.js small
  local options=(-Os -Oz --low-memory-unused --skip-pass=inlining-optimizing)
  local optimise=("$emscripten/bin/wasm-opt" --enable-{simd,threads,exception-handling,bulk-memory,sign-ext}
    --enable-{mutable-globals,nontrapping-float-to-int,multivalue,reference-types})
  small=$cache/wasm-${emscripten##*-}/$({ echo "${options[*]}" && cat "$order" "$linked"; } | sha256 | cut -c1-24).wasm
  if [ ! -f "$small" ]; then
    mkdir -p "${small%/*}"
    find "${small%/*}" -type f -mtime +30 -delete
    "${optimise[@]}" "${options[@]}" "$linked" -o "$small.$$" && node "$order" "$small.$$" &&
      "${optimise[@]}" --reorder-functions-by-name "$small.$$" -o "$small.$$" || fail "wasm-opt failed"
    mv "$small.$$" "$small"
  fi
  cp "$small" "$root/web/dist/spall.wasm"
}

# Pages that stay on the CPU never fetch the shaders.
wrap_shaders() {
  "$root/node_modules/.bin/esbuild" --loader=text --format=esm <"$root/build/web/solver.wgsl" >"$root/web/dist/solver-source.js"
}

inline_worker() {
  local esbuild=$root/node_modules/.bin/esbuild
  "$esbuild" "$root/web/dist/worker.js" --bundle --minify --target=es2022 |
    "$esbuild" --loader=text --format=esm >"$root/web/dist/worker-source.js"
}

build_module() {
  use_emscripten
  install_npm_packages "$root"
  build_wasm
  rm -rf "$root/web/dist"
  "$root/node_modules/.bin/tsc" -p "$root/web/tsconfig.build.json"
  inline_worker
  wrap_shaders
  shrink_wasm
}

pack_command() {
  local stage=$root/build/web/package
  rm -rf "$stage"
  mkdir -p "$stage/docs"
  cp -R "$root"/web/{dist,package.json,README.md} "$root/LICENSE" "$stage"
  cp "$root"/docs/{web,three,reference}.md "$stage/docs"
  echo "Packed build/$(cd "$stage" && npm pack --silent --pack-destination "$root/build")"
}

web_command() {
  cd "$root/web/page"
  exec "$root/node_modules/.bin/vite" "$@"
}

web_test_command() {
  local where=both
  case ${1:-} in node | browser) where=$1 && shift ;; esac
  [ "$where" != both ] || [ $# = 0 ] || fail 'say "node" or "browser" before the arguments for its test runner'
  pack_command
  if [ "$where" != browser ]; then
    configure
    build spall
    node --test --test-concurrency="$jobs" "$@" "$root"/web/tests/*.test.js
  fi
  if [ "$where" != node ]; then
    command -v "${CHROMIUM:-chromium}" >/dev/null || fail "the browser tests need chromium on the PATH, or its path in CHROMIUM"
    "$root/node_modules/.bin/playwright" test -c "$root/web/tests/browser" "$@"
  fi
}

web_bench_command() {
  node "$root/web/bench/main.js" "$@"
}
