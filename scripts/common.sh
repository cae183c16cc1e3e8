# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$root/.tools/bin:$PATH:/usr/local/cuda/bin

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

# build FOLDER TARGET [CMAKE OPTION...]. Its messages go to standard error.
build() {
  local folder=$1 target=$2
  shift 2
  if [[ ! -e $folder/CMakeCache.txt ]] && have ninja; then set -- -G Ninja "$@"; fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "$@" >&2
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}
