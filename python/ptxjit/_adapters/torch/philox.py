"""Philox4x32-10 (Salmon and others, 2011), laid out over a tensor as PyTorch's CUDA kernels lay it out."""

import functools
from typing import NamedTuple

import torch
from torch import Tensor

from ..._module import Kernel, Module
from .views import CPU

_BLOCK = 256
# As many as an A100 runs at once. The layout of a larger tensor depends on this.
_MOST_THREADS = 108 * 2048

_ROUND = """
  mul.hi.u32 high0, c0, 0xD2511F53;  mul.lo.u32 low0, c0, 0xD2511F53;
  mul.hi.u32 high1, c2, 0xCD9E8D57;  mul.lo.u32 low1, c2, 0xCD9E8D57;
  xor.b32 c0, high1, c1;  xor.b32 c0, c0, k0;  mov.b32 c1, low1;
  xor.b32 c2, high0, c3;  xor.b32 c2, c2, k1;  mov.b32 c3, low0;
  add.u32 k0, k0, 0x9E3779B9;  add.u32 k1, k1, 0xBB67AE85;
"""

# Thread x of turn y stores its four words at [y][0..3][x].
_PTX = f"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry philox(.param .u64 words, .param .u64 key, .param .u64 first) {{
  .reg .b32 c<4>, k<2>, high<2>, low<2>, x, y, threads;
  .reg .b64 wide, address, row;
  mov.u32 x, %ctaid.x;  mov.u32 y, %tid.x;  mad.lo.u32 x, x, {_BLOCK}, y;
  mov.u32 y, %ctaid.y;  mov.u32 threads, %nctaid.x;
  ld.param.u64 wide, [key];  mov.b64 {{k0, k1}}, wide;
  ld.param.u64 wide, [first];  cvt.u64.u32 row, y;  add.u64 wide, wide, row;
  mov.b64 {{c0, c1}}, wide;  mov.b32 c2, x;  mov.b32 c3, 0;
  {_ROUND * 10}
  mul.wide.u32 wide, threads, {4 * _BLOCK};
  ld.param.u64 address, [words];
  shl.b64 row, row, 2;  mad.lo.u64 address, row, wide, address;  mad.wide.u32 address, x, 4, address;
  st.global.u32 [address], c0;  add.u64 address, address, wide;
  st.global.u32 [address], c1;  add.u64 address, address, wide;
  st.global.u32 [address], c2;  add.u64 address, address, wide;
  st.global.u32 [address], c3;
}}
"""


@functools.cache
def _get_kernel() -> Kernel:
    return Module(_PTX, name="philox.ptx")["philox"]


class Place(NamedTuple):
    """The state of a CUDA generator."""

    seed: int
    offset: int


def _lay_out(count: int, per_turn: int) -> tuple[int, int]:
    """The number of threads, and how many turns each takes."""
    threads = min(-(-count // _BLOCK) * _BLOCK, _MOST_THREADS)
    return threads, -(-count // (threads * per_turn))


def count_offsets(count: int, per_turn: int) -> int:
    """How far a generator moves for `count` numbers, of which a thread makes `per_turn` of four words."""
    return 4 * _lay_out(count, per_turn)[1] if count else 0


def draw(place: Place, count: int, per_turn: int) -> Tensor:
    """Unsigned words, indexed by turn, word and thread."""
    threads, turns = _lay_out(count, per_turn)
    words = torch.empty(turns, 4, threads, dtype=torch.uint32, device=CPU)
    _get_kernel().launch((threads // _BLOCK, turns), _BLOCK, words.view(torch.int32), place.seed, place.offset // 4)
    return words
