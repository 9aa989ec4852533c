#!/usr/bin/env bash
# Checks the format of all C++ and Python, and lints them. clang-tidy needs the
# generated and precompiled headers of a finished build.
set -euo pipefail
cd "$(dirname "$0")/.."

utils/setup.sh --test --lint
PATH=$PWD/build/venv/bin:$PATH

list() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# Every check runs, so that one pass shows all that is wrong.
status=0
list '*.cpp' '*.h' 'test/faults/*.cu' | xargs -0 clang-format-22 --dry-run --Werror || status=1
ruff format --check || status=1
ruff check || status=1
# Several scripts are called `run`, so mypy takes each folder apart.
mypy benchmarks/{chart,regenerate,run,scaling,startup} utils/*.py || status=1
mypy benchmarks/cold/run || status=1
mypy test/conformance test/conformance/run || status=1
mypy test/differential test/differential/run || status=1
mypy test/faults/run || status=1
mypy test/lit/Emit/Inputs || status=1
mypy python/ptxjit examples/clients benchmarks/pytorch || status=1
list '*.cpp' | xargs -0 python utils/tidy.py build || status=1
exit $status
