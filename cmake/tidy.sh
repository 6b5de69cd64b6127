#!/usr/bin/env bash
# Runs clang-tidy on the unity batches whose path matches any argument (all, without arguments).
# A batch that passed is remembered by the hash of all that went into it, in a cache that clones share.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

export TREE=build/lint PASSED=${XDG_CACHE_HOME:-$HOME/.cache}/jarhost/tidy

# Prints all that decides a batch's verdict: the tool, its settings, the compile command and the project's files.
inputs_of() {
  local command
  command=$(jq -r --arg file "$1" 'first(.[] | select(.file == $file)).command | sub(" -o .*"; "")' \
    "$TREE/compile_commands.json")
  clang-tidy --version | grep version
  echo "$command"
  eval "$command -MM -MT '' \"\$1\"" | tr -d ':\\\n' | xargs cat .clang-tidy
}

tidy_batch() {
  set -euo pipefail
  local name=${1#"$PWD"/} key findings
  key=$(inputs_of "$1" | sed "s|$PWD||g" | sha256sum | cut -d' ' -f1)
  [[ -e $PASSED/$key ]] && return 0
  SECONDS=0
  if ! findings=$(clang-tidy -p "$TREE" --quiet --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-Wno-ignored-optimization-argument "$1" 2>&1); then
    printf '%s\nFAILED %s\n' "$findings" "$name"
    return 1
  fi
  touch "$PASSED/$key"
  echo "passed $name (${SECONDS}s)"
}
export -f inputs_of tidy_batch

mkdir -p "$PASSED"
# clang cannot read GCC's precompiled headers, so lint has a build tree of its own, which is never compiled.
cmake -S . -B "$TREE" -G Ninja --log-level=WARNING \
  -DJARHOST_BUILD_TESTS=ON -DJARHOST_BUILD_BENCH=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
pattern=$(IFS='|' && echo "$*")
# shellcheck disable=SC2016 # The inner shell expands $1.
jq -r --arg root "$PWD" --arg pattern "$pattern" \
  '[.[].file | select(test("\\.c(pp|xx)$") and (ltrimstr($root) | test($pattern)))] | unique[]' \
  "$TREE/compile_commands.json" |
  xargs -r -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c 'tidy_batch "$1"' _
