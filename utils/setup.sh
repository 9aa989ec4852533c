#!/usr/bin/env bash
# Installs whatever is missing of the Debian 12 packages that build and test
# ptx-jit. Options add Python packages to build/venv: --test those that build and
# test the wheel, --frameworks PyTorch, Triton and CuPy (gigabytes), --clients those
# and the other clients, and --lint the linters. --python adds only what pip needs
# to build the wheel, and --sanitize the libraries of the sanitizers and of libFuzzer.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  ca-certificates ccache clang-22 cmake git libgtest-dev liblapack3 liblz4-dev libmlir-22-dev
  libmpfr-dev libomp-22-dev libopenblas64-serial-dev libtbb-dev libzstd-dev lld-22 llvm-22-dev llvm-22-tools
  mlir-22-tools ninja-build python3 zlib1g-dev
  gemmi-dev librocrand-dev # for their copies of pocketfft and of Sobol's direction numbers
)
requirements=()
for option; do
  case $option in
    --test) packages+=(chromium gdb libopenmpi-dev openmpi-bin python3-dev python3-venv) ;;
    --sanitize) packages+=(libclang-rt-22-dev); continue ;;
    --python) packages+=(python3-dev python3-venv); continue ;;
    --clients | --frameworks) packages+=(python3-venv) ;;
    --lint) packages+=(clang-format-22 clang-tidy-22 python3-venv) ;;
    *) echo "usage: $0 [--test] [--frameworks] [--clients] [--lint] [--python] [--sanitize]" >&2; exit 2 ;;
  esac
  requirements+=(--requirement "utils/${option#--}-requirements.txt")
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian; assuming that it has the like of: ${packages[*]}" >&2
  packages=()
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done

if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
fi

if ((${#requirements[@]})); then
  [[ -x build/venv/bin/pip ]] || python3 -m venv --system-site-packages build/venv
  build/venv/bin/python -m pip install --quiet --no-compile "${requirements[@]}"
fi
