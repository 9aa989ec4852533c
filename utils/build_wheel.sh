#!/usr/bin/env bash
# Builds the wheel into a folder: directly on Debian 12, and elsewhere in a container of that.
# usage: utils/build_wheel.sh FOLDER
set -euo pipefail
mkdir -p "${1:?usage: $0 FOLDER}"
folder=$(realpath "$1")
cd "$(dirname "$0")/.."

if ! grep --quiet --line-regexp VERSION_CODENAME=bookworm /etc/os-release; then
  exec docker run --rm --volume "$PWD:/source:ro" --volume "$folder:/wheel" debian:12 /source/utils/build_wheel.sh /wheel
fi

utils/setup.sh --python
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work"
"$work/bin/pip" wheel --disable-pip-version-check --no-deps --wheel-dir "$folder" .
