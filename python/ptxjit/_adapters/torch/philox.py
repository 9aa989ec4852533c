"""Philox's words, laid out over a tensor as PyTorch's CUDA kernels lay them out."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..._native import draw_philox
from .views import CPU

_BLOCK = 256
# As many as an A100 runs at once. The layout of a larger tensor depends on this.
_MOST_THREADS = 108 * 2048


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
    draw_philox(words.data_ptr(), place.seed, place.offset // 4, turns, threads)
    return words
