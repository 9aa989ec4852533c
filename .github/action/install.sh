#!/usr/bin/env bash
# Installs $WHEEL for $PYTHON, and chooses the folder and the key of the kernel cache.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

[[ $WHEEL != *$'\n'* ]] || fail "The input 'wheel' must be one line."
if [[ -z $WHEEL ]]; then
  wheels=("$RUNNER_TEMP"/ptx-jit/wheel/*.whl)
elif [[ $WHEEL == [a-z]*://* || -f $WHEEL ]]; then
  wheels=("$WHEEL")
else
  # With no separators, the pattern is matched but not split.
  IFS=
  shopt -s nullglob
  # shellcheck disable=SC2206
  wheels=($WHEEL)
fi
[[ ${#wheels[@]} == 1 && (${wheels[0]} == *://* || -f ${wheels[0]}) ]] ||
  fail "The input 'wheel' must match exactly one file: $WHEEL"

# Every build has the same version, so pip would keep one that is there.
"$PYTHON" -m pip install --disable-pip-version-check --force-reinstall -- "${wheels[0]}"
"$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("scripts"))' >> "$GITHUB_PATH"

# ptx-jit uses no folder that others can write to.
folder=${PTXJIT_CACHE_DIR:-$RUNNER_TEMP/ptx-jit/kernels}
(umask 077 && mkdir -p "$folder")
echo "PTXJIT_CACHE_DIR=$folder" >> "$GITHUB_ENV"
PTXJIT_CACHE_DIR=$folder "$PYTHON" -m ptxjit doctor

# Keys may not hold every character.
job=$(printf '%s\0' "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$CACHE_KEY" | sha256sum)
printf '%s\n' "wheel=${wheels[0]}" "cache-dir=$folder" "cache-prefix=ptx-jit-kernels-${job::16}-" >> "$GITHUB_OUTPUT"
