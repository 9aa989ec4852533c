#!/usr/bin/env bash
# Makes a new folder with the parts of the CUDA 13.0 toolkit that the tests use, from NVIDIA's wheels.
# usage: utils/install_toolkit.sh FOLDER
set -euo pipefail
mkdir "${1:?usage: $0 FOLDER}"
folder=$(realpath "$1")
cd "$(dirname "$0")/.."

utils/setup.sh --python
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work"
"$work/bin/pip" install --quiet --disable-pip-version-check --target "$work/wheels" \
  'cuda-toolkit[cccl,crt,cublas,cudart,cufft,culibos,curand,cusolver,cusparse,nvcc,nvjitlink,nvrtc,nvvm,profiler]==13.0.2'
mv "$work"/wheels/nvidia/cu13/* "$folder"

# Wheels cannot hold the links that nvcc and the linker look for.
cd "$folder"
ln -s lib lib64
for library in lib/*.so.*; do
  [[ -e ${library%%.so.*}.so ]] || ln -s "${library#lib/}" "${library%%.so.*}.so"
done
