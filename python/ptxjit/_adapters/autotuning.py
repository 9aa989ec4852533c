"""What becomes of the clients' autotuning, whose timings on a CPU say nothing about a GPU."""

import os

from .._errors import Error

_VARIABLE = "PTXJIT_AUTOTUNE"
_INVALID_VALUE = 1


def get_mode() -> str:
    mode = os.environ.get(_VARIABLE) or "first"
    if mode not in ("first", "all"):
        raise Error(f"{_VARIABLE} must be 'first' or 'all', not {mode!r}", _INVALID_VALUE)
    return mode


def takes_first() -> bool:
    """Whether to take the first configuration that fits, and time none."""
    return get_mode() == "first"


def get_cache_tag() -> str:
    """What keeps entries of a client's caches from a GPU, and from the other mode."""
    return f"ptx-jit-{get_mode()}"
