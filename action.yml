name: Set up ptx-jit
description: Installs ptx-jit, which runs CUDA kernels on the CPU, and keeps its compiled kernels between runs.

inputs:
  wheel:
    description: >-
      The wheel to install, as a path, a pattern that matches one file, or a URL. By default, it is built from this
      version of ptx-jit, once, and kept in the repository's cache.
    default: ""
  python:
    description: The Python to install it for, of version 3.11 or later.
    default: python
  cache:
    description: Whether to keep compiled kernels between runs.
    default: "true"
  cache-key:
    description: Tells apart the caches of jobs that have the same name, as those of a matrix do.
    default: ""

outputs:
  wheel:
    description: The path or URL of the wheel that was installed.
    value: ${{ steps.install.outputs.wheel }}
  cache-dir:
    description: The folder of the kernel cache.
    value: ${{ steps.install.outputs.cache-dir }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.wheel == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/identify.sh"'
    - id: built
      if: inputs.wheel == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/ptx-jit/wheel
        key: ptx-jit-wheel-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.wheel == '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/utils/build_wheel.sh" "$RUNNER_TEMP/ptx-jit/wheel"'
    # At once, so that a job that fails later need not build it again.
    - if: inputs.wheel == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/ptx-jit/wheel
        key: ${{ steps.built.outputs.cache-primary-key }}
    - id: install
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
        PYTHON: ${{ inputs.python }}
        CACHE_KEY: ${{ inputs.cache-key }}
      run: '"$GITHUB_ACTION_PATH/.github/action/install.sh"'
    # An entry cannot change, so each run saves a new one and starts from the latest.
    - if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ steps.install.outputs.cache-dir }}
        key: ${{ steps.install.outputs.cache-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.install.outputs.cache-prefix }}
