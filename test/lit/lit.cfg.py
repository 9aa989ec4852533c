"""Configures lit, which provides `config`."""

# ruff: noqa: F821

import os
import platform
import shutil

import lit.formats

config.name = "ptx-jit"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ptx", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.ptxjit_binary_dir, "test", "lit")

tools = [os.path.join(config.ptxjit_binary_dir, "bin"), config.llvm_tools_dir]
config.environment["PATH"] = os.pathsep.join([*tools, config.environment["PATH"]])
config.environment["CUDA_CACHE_DISABLE"] = "1"
config.environment["PTXJIT_VERIFY"] = "1"

config.substitutions.append(("%python", config.python))
config.substitutions.append(("%ptx-jit", os.path.join(tools[0], "ptx-jit")))
config.substitutions.append(("%llvm-bin", config.llvm_tools_dir))
config.substitutions.append(("%lib", os.path.join(config.ptxjit_binary_dir, "lib")))
config.substitutions.append(("%install", f"{config.cmake} --install {config.ptxjit_binary_dir} --prefix"))
config.substitutions.append(("%cmake", config.cmake))
config.substitutions.append(("%cxx", config.cxx))
config.substitutions.append(("%benchmarks", os.path.join(config.ptxjit_source_dir, "benchmarks")))
config.substitutions.append(("%docs", os.path.join(config.ptxjit_source_dir, "docs")))
config.substitutions.append(("%examples", os.path.join(config.ptxjit_source_dir, "examples")))

config.available_features.add(platform.machine())
config.available_features.update(filter(shutil.which, ["chromium", "gdb", "nvcc"]))
# CTest runs the tests that need a tool apart, so as to show when it skips them.
config.available_features -= set(lit_config.params.get("without", "").split(","))
if tool := lit_config.params.get("needing"):
    config.limit_to_features = {tool}
if nvcc := shutil.which("nvcc"):
    config.substitutions.append(("%toolkit", os.path.dirname(os.path.dirname(os.path.realpath(nvcc)))))
