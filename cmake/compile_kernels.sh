#!/usr/bin/env bash
# Wraps nvcc for warpgauge_add_kernels(): leaves the ptxas report and the disassembly beside the
# object. Usage: compile_kernels.sh CUOBJDUMP|none NVDISASM|none NVCC ARGUMENT...
set -euo pipefail
cuobjdump=$1 nvdisasm=$2
shift 2

object='' previous=''
for argument in "$@"; do
  if [[ $previous == -o ]]; then object=$argument; fi
  previous=$argument
done

status=0
"$@" 2>"$object.ptxas" || status=$?
grep -vE '^ptxas info|bytes stack frame' "$object.ptxas" >&2 || true
if ((status != 0)); then exit "$status"; fi

rm -f "$object.sass"
if [[ $cuobjdump != none ]]; then
  # Without the object, the next build tries again.
  PATH="$(dirname "$nvdisasm"):$PATH" "$cuobjdump" -sass "$object" >"$object.sass" ||
    { rm -f "$object" && exit 1; }
fi
