#!/usr/bin/env bash
# Sets up, builds and runs the tests. Arguments go to CTest, as in `-R lit`.
set -euo pipefail
cd "$(dirname "$0")/.."

utils/setup.sh --test
utils/build.sh
status=0
ctest --preset release --parallel "$(nproc)" "$@" || status=$?
# CTest shows only the output of failures, so repeat why anything was skipped.
awk '$2 == "Test:" { name = $3 } /^(Skipped:|SKIPPED )/ { print name ": " $0 }' build/Testing/Temporary/LastTest.log
exit $status
