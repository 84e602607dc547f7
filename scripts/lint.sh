# Sourced by `./dev lint`.

[ "$toolchain" != system ] || fail "lint needs the pinned clang tools, since other versions lay code out differently. Install micromamba."
cd "$root"

project_files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# Prints a line for each object file: its name, its source, then the project's headers that it read.
compiled_sources() {
  ninja -C build -t deps | awk -v root="$root/" '
    /^[^ ]/ { if (line) print line; line = /\(VALID\)/ ? substr($1, 1, length($1) - 1) : "" }
    /^ / && line {
      path = substr($0, 5)
      if (index(path, root) == 1) line = line " " substr(path, length(root) + 1)
      else if (path ~ /^\.\.\/[^.]/) line = line " " substr(path, 4)
      else if (path !~ /^[\/.]/) line = line " build/" path
    }
    END { if (line) print line }'
}

# Skips a source that has already passed with the same tools, flags and headers, in any clone.
tidy() {
  local object=$1 source=$2 flags stamp
  shift
  case $source in */nanobind-*) return ;; build/*/Unity/*.cxx) ;; build/*) return ;; esac
  flags=$(ninja -C build -t commands -s "$object" 2>/dev/null) || return 0
  stamp=$passed/$({ echo "$flags" && cat .clang-tidy "$@"; } | sed "s|$PWD||g" | sha256 | cut -c1-40)
  if [ ! -e "$stamp" ]; then
    clang-tidy -p build --quiet "$source" 2>&1 | sed '/^[0-9]* warnings* generated/d'
    [ "${PIPESTATUS[0]}" = 0 ] && touch "$stamp"
  fi
}

lint_scripts() {
  install_npm_packages "$root"
  npm exec --no -- eslint . || fail "ESLint found faults"
  for project in . web; do npm exec --no -- tsc -p "$project" || fail "tsc found faults"; done
}

if [ "${1:-}" = --fix ]; then format=(-i); else format=(--dry-run --Werror); fi
project_files '*.cpp' '*.h' '*.c' | xargs -0 -n 50 -P "$jobs" clang-format "${format[@]}" || fail "./dev lint --fix lays the code out"

source "$root/scripts/python.sh"
build_python
build all
export passed=$cache/lint-$toolchain
export -f tidy sha256
mkdir -p "$passed"
sources=$(compiled_sources)
[ -n "$sources" ] || fail "the build lists no sources to check"
xargs -L 1 -P "$jobs" bash -c 'tidy "$@"' tidy <<<"$sources" || fail "clang-tidy found faults"
lint_scripts
lint_python "$@"
echo "Lint is clean."
