#!/usr/bin/env bash
# Gives a hash of all that a wheel is built from. An action is downloaded without its history.
set -euo pipefail
cd "$(dirname "$0")/../.."

hash=$(find CMakeLists.txt pyproject.toml cmake include lib python tools utils -type f -not -name '*.pyc' -print0 |
  LC_ALL=C sort --zero-terminated | xargs -0 sha256sum | sha256sum)
echo "hash=${hash%% *}" >> "$GITHUB_OUTPUT"
