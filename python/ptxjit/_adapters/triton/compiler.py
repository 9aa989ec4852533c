"""Triton's compiler without its last stage: a "cubin" of ours is PTX, which keeps the lines of the Python source."""

import re
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.compiler import compiler
from triton.tools.disasm import get_sass

from ..autotuning import get_cache_tag

WARP_SIZE = 32

# A product of floats that has no rounding mode, and so may be fused with a sum.
_LOOSE_PRODUCT = re.compile(r"(?<![\w.$%])mul(?=(?:\.ftz|\.sat)*\.b?f\d)")
_TARGET = re.compile(rb"^\.target sm_(\d+)", re.MULTILINE)


class Compiler(CUDABackend):
    def make_cubin(self, ptx: str, metadata: Any, options: Any, capability: int) -> bytes:
        # This is what `ptxas --fmad=false` would do, notably to inline assembly.
        return (ptx if options.enable_fp_fusion else _LOOSE_PRODUCT.sub("mul.rn", ptx)).encode()

    def hash(self) -> str:
        # It is part of the key of each kernel and of each result of autotuning, in Inductor's caches too.
        return f"{super().hash()}-{get_cache_tag()}"


def _disassemble(cubin: bytes) -> str:
    """The machine code that a GPU would run, for `asm["sass"]` and Triton's dumps."""
    if target := _TARGET.search(cubin):
        capability = int(target[1])
        backend = CUDABackend(GPUTarget("cuda", capability, WARP_SIZE))
        cubin = backend.make_cubin(cubin.decode(), {}, backend.parse_options({"enable_fp_fusion": True}), capability)
    return get_sass(cubin)


def install() -> None:
    compiler.get_sass = _disassemble
