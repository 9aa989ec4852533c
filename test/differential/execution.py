"""Runs a case through the library under test, in a process of its own, since options are read once."""

from __future__ import annotations

import collections
import ctypes as C
import os
import re
import signal
import struct
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path

from case import Case, Launch
from compare import mismatch
from driver import Driver, DriverError
from expectation import Expectation, Reference, initial_bytes

STATISTIC = re.compile(r"^ptx-jit: stats: (\S+ \S+) (\d+)\n", re.MULTILINE)
FAILURES = {3: "wrong result", 4: "error", -signal.SIGALRM: "hang"}  # by exit status
MXCSR_OFFSET = 28  # in glibc's fenv_t


@dataclass(frozen=True)
class Outcome:
    failure: str | None  # its kind
    messages: str
    statistics: collections.Counter[str]


def set_float_mode(mxcsr: int) -> None:
    libm, state = C.CDLL("libm.so.6"), C.create_string_buffer(64)
    libm.fegetenv(state)
    struct.pack_into("<I", state, MXCSR_OFFSET, mxcsr)
    libm.fesetenv(state)


def find_difference(driver: Driver, module: C.c_void_p, case: Case, launch: Launch, want: Expectation) -> str | None:
    arguments = [{"buffer" if isinstance(value, str) else "u32": value} for value in launch.arguments.values()]
    call = {"kernel": "kernel", "grid": list(launch.grid), "block": list(launch.block), "args": arguments}
    if launch.cluster:
        call["cluster"] = list(launch.cluster)
    buffers = {name: initial_bytes(name, len(data)) for name, data in want.buffers.items()}
    with driver.buffers(buffers, case.skew) as addresses:
        driver.launch(module, call, addresses)
    if want.error:
        return f"no error, where {want.error} is due"
    for name, data in want.buffers.items():
        if why := mismatch({"type": "u8" if len(data) % 4 else "u32"}, buffers[name], data):
            return f"{name}: {why}"
    return None


class Runner:
    def __init__(self, libcuda: str, reference: Path, timeout: int) -> None:
        self._libcuda, self._timeout = libcuda, timeout
        self._reference = Reference(reference)
        C.CDLL(libcuda)  # once, rather than in each child

    def _check(self, case: Case, wanted: list[Expectation]) -> int:
        """The child's part. Returns its exit status."""
        signal.alarm(self._timeout)
        os.environ.update(case.environment, PTXJIT_VERIFY="1", PTXJIT_STATS="1", CUDA_CACHE_DISABLE="1")
        if case.mxcsr is not None:
            set_float_mode(case.mxcsr)
        try:
            driver = Driver(self._libcuda)
            module = driver.load(case.ptx.encode())
            for number, (launch, want) in enumerate(zip(case.launches, wanted), 1):
                try:
                    why = find_difference(driver, module, case, launch, want)
                except DriverError as error:
                    if error.code == want.error:
                        break  # the context is lost
                    raise
                if why:
                    raise ValueError(f"launch {number}: {why}")
        except (ValueError, DriverError) as error:
            os.write(2, f"{error}\n".encode())
            return 4 if isinstance(error, DriverError) else 3
        return 0

    def run(self, case: Case) -> Outcome:
        """Raises Invalid if the case has no one right result."""
        exact = "PTXJIT_EXACT" in case.environment
        wanted = [self._reference.evaluate(case.ptx, launch, exact) for launch in case.launches]
        with tempfile.TemporaryFile() as log:
            if (child := os.fork()) == 0:
                try:
                    os.dup2(log.fileno(), 2)
                    os._exit(self._check(case, wanted))
                finally:
                    os.write(2, traceback.format_exc().encode())
                    os._exit(1)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            log.seek(0)
            text = log.read().decode(errors="replace")
        statistics = collections.Counter[str]()
        for name, count in STATISTIC.findall(text):
            statistics[name] += int(count)
        failure = FAILURES.get(status, f"crash with status {status}") if status else None
        return Outcome(failure, STATISTIC.sub("", text).strip(), statistics)
