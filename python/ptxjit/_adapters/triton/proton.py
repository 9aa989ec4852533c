"""Lets Proton profile without CUPTI, which works only with NVIDIA's driver.

A session gets Proton's back end for instrumented kernels, which records nothing by itself, and we supply the times: each
scope and each kernel of Triton's waits for the device at both ends, and reads the clock.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from triton._C.libproton import proton as native
from triton.runtime import driver

from . import libcuda


@dataclass
class _Frame:
    is_kernel: bool
    start: int
    # Proton adds the frames within to their parent itself.
    nested: int = 0


class _Thread(threading.local):
    def __init__(self) -> None:
        self.frames: list[_Frame] = []
        # For each launch under way, its identifier and name if we have made its frame.
        self.launches: list[tuple[int, str] | None] = []


_thread = _Thread()


def _is_capturing() -> bool:
    return libcuda.get_device() is not None and libcuda.is_capturing(driver.active.get_current_stream())


def _read_clock() -> int:
    if not _is_capturing():
        libcuda.wait_for_context()
    return time.perf_counter_ns()


def _time_frames(kind: str) -> None:
    """Wraps Proton's functions that enter and leave a "scope" or an "op"."""
    enter, leave = getattr(native, f"enter_{kind}"), getattr(native, f"exit_{kind}")

    def enter_timed(identifier: int, name: str) -> None:
        enter(identifier, name)
        _thread.frames.append(_Frame(kind == "op", _read_clock()))

    def leave_timed(identifier: int, name: str) -> None:
        frames = _thread.frames
        try:
            frame = frames.pop()
            elapsed = _read_clock() - frame.start
            if frames:
                frames[-1].nested += elapsed
            if not _is_capturing():
                native.add_metrics(identifier, {"time (ns)": elapsed - frame.nested, "count": int(not frame.nested)})
        finally:
            leave(identifier, name)

    setattr(native, f"enter_{kind}", enter_timed)
    setattr(native, f"exit_{kind}", leave_timed)


def _make_hook() -> Any:
    from triton.profiler.hooks.hook import Hook

    class KernelFrames(Hook):
        """Gives a kernel a frame, unless Proton's own hook, which comes first, has done so."""

        def enter(self, metadata: Any) -> None:
            has_frame = _thread.frames and _thread.frames[-1].is_kernel
            launch = None if has_frame else (native.record_scope(), metadata.data["name"])
            _thread.launches.append(launch)
            if launch:
                native.enter_op(*launch)

        def exit(self, metadata: Any) -> None:
            if launch := _thread.launches.pop():
                native.exit_op(*launch)

        def _ignore(self, *_: object) -> None:
            pass

        activate = deactivate = init_handle = _ignore

    return KernelFrames()


def adapt(profiler: ModuleType) -> None:
    # Older releases have no such back end.
    if not hasattr(profiler, "hooks"):
        return
    start: Callable[..., int] = native.start
    hook = _make_hook()
    is_timing = False

    def start_without_cupti(path: str, context: str, data: str, backend: str, mode: str = "", *rest: object) -> int:
        nonlocal is_timing
        if backend != "cupti":
            return start(path, context, data, backend, mode, *rest)
        if mode or data != "tree":
            raise NotImplementedError(f"Proton's {mode or data!r} needs CUPTI, which cannot work with ptx-jit")
        session = start(path, context, data, "instrumentation", "cuda")
        if not is_timing:
            is_timing = True
            _time_frames("scope")
            _time_frames("op")
        profiler.hooks.HookManager.register(hook, session)
        return session

    native.start = start_without_cupti
