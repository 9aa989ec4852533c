"""What a launch must give, from the interpreter in reference/, which shares no code with ptx-jit."""

from __future__ import annotations

import ctypes as C
import functools
import os
import random
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from case import Launch

SOURCES = Path(__file__).resolve().with_name("reference")
PATTERN_WORDS = 4099  # a prime, so that no stride meets the same words again
FUEL = 6_000_000  # instructions for each launch
MISALIGNED_ADDRESS = 716
Receiver = C.CFUNCTYPE(None, C.c_void_p, C.c_size_t)


class Invalid(Exception):
    """The launch has no one right result: it races, strays out of bounds or takes too long."""


@dataclass(frozen=True)
class Expectation:
    buffers: dict[str, bytes]  # the final bytes, up to the last that the launch accesses
    error: int  # if this is not 0, the launch must fail with it, and the bytes do not count


class Request(C.Structure):
    _fields_ = (
        ("ptx", C.c_char_p),
        ("grid", C.c_uint32 * 3),
        ("block", C.c_uint32 * 3),
        ("cluster", C.c_uint32 * 3),
        ("arguments", C.POINTER(C.c_uint64)),
        ("is_pointer", C.POINTER(C.c_bool)),
        ("patterns", C.POINTER(C.c_char_p)),
        ("argument_count", C.c_uint32),
        ("buffer_count", C.c_uint32),
        ("pattern_bytes", C.c_uint32),
        ("fuel", C.c_int64),
        ("is_exact", C.c_bool),
        ("is_misaligned", C.c_bool),
    )


@functools.cache
def pattern(buffer: str) -> bytes:
    """What the buffer of that name repeats before a launch."""
    rng = random.Random(buffer)
    if buffer.startswith("floats"):
        return struct.pack(f"<{PATTERN_WORDS}f", *(rng.uniform(-8, 8) for _ in range(PATTERN_WORDS)))
    if buffer.startswith("halves"):  # small whole numbers
        return struct.pack(f"<{2 * PATTERN_WORDS}e", *rng.choices((-3, -2, -1, 1, 2, 5), k=2 * PATTERN_WORDS))
    if buffer.startswith("runs"):  # on which neighbouring threads mostly agree
        return b"".join(rng.randbytes(4) * rng.randint(20, 200) for _ in range(PATTERN_WORDS // 20 + 1))[
            : 4 * PATTERN_WORDS
        ]
    return rng.randbytes(4 * PATTERN_WORDS)


def initial_bytes(buffer: str, size: int) -> bytes:
    return (pattern(buffer) * (size // (4 * PATTERN_WORDS) + 1))[:size]


def find_reference(build: Path, scratch: Path) -> Path:
    """The build's interpreter. Without one, as on a machine that only has a GPU, it is compiled into `scratch`."""
    if (library := build.resolve() / "lib/differential-reference.so").exists():
        return library
    library = scratch / library.name
    flags = ["-std=c++20", "-O2", "-frounding-math", "-fvisibility=hidden", "-fPIC", "-shared", "-xc++", "-"]
    unit = "".join(f'#include "{source.name}"\n' for source in sorted(SOURCES.glob("*.cpp")))
    subprocess.run(
        [os.environ.get("CXX", "c++"), *flags, "-o", library], input=unit, text=True, cwd=SOURCES, check=True
    )
    return library


class Reference:
    def __init__(self, library: Path) -> None:
        self._evaluate = C.CDLL(str(library)).evaluate
        self._evaluate.restype = C.c_char_p

    def evaluate(self, ptx: str, launch: Launch, exact: bool = False) -> Expectation:
        buffers, values = launch.buffers, list(launch.arguments.values())
        request = Request(
            ptx.encode(),
            launch.grid,
            launch.block,
            launch.cluster or (1, 1, 1),
            (C.c_uint64 * len(values))(*(buffers.index(v) if isinstance(v, str) else v for v in values)),
            (C.c_bool * len(values))(*(isinstance(v, str) for v in values)),
            (C.c_char_p * len(buffers))(*map(pattern, buffers)),
            len(values),
            len(buffers),
            4 * PATTERN_WORDS,
            FUEL,
            exact,
        )
        results: list[bytes] = []
        receive = Receiver(lambda data, size: results.append(C.string_at(data, size)))
        if reason := self._evaluate(C.byref(request), receive):
            raise Invalid(reason.decode())
        return Expectation(dict(zip(buffers, results)), MISALIGNED_ADDRESS if request.is_misaligned else 0)
