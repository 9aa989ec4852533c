name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # For the tests that run gdb, and those that share memory between processes.
      options: --init --cap-add=SYS_PTRACE --shm-size=2g
    env:
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 1G
      PIP_NO_CACHE_DIR: 1
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /var/cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - name: Install the CUDA toolkit
        run: |
          utils/install_toolkit.sh /usr/local/cuda
          echo /usr/local/cuda/lib > /etc/ld.so.conf.d/cuda.conf
          ldconfig
          echo /usr/local/cuda/bin >> "$GITHUB_PATH"
      - run: .ci/run

  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Given no wheel, the action builds one.
      - id: ptx-jit
        uses: ./
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: ${{ steps.ptx-jit.outputs.wheel }}
          if-no-files-found: error

  # The one wheel, on the oldest system that its tag promises.
  install:
    needs: wheel
    runs-on: ubuntu-22.04
    timeout-minutes: 15
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v5
        with:
          name: wheel
          path: dist
      - uses: ./
        with:
          wheel: dist/*.whl
          cache-key: ${{ matrix.python }}
      - run: |
          pip install numpy pytest
          pytest --ptx-jit test/package/test_module.py
