"""Replaces Triton's NVIDIA back end by one that stops at PTX, and that needs neither a C compiler nor PyTorch."""

from types import ModuleType
from typing import NoReturn

_OLDEST = (3, 4)


class _Refusal:
    """A driver that fails when it is used, since many programs import Triton and launch nothing."""

    def __init__(self, version: str, reason: str) -> None:
        self._message = f"ptx-jit cannot run the kernels of Triton {version}: {reason}"

    def __getattr__(self, name: str) -> NoReturn:
        raise (AttributeError if name.startswith("_") else RuntimeError)(self._message)


def _install(triton: ModuleType) -> object:
    from . import autotuner, compiler, driver

    autotuner.install()
    compiler.install()
    triton.backends.backends["nvidia"] = triton.backends.Backend(compiler.Compiler, driver.Driver)
    return driver.Driver()


def adapt(triton: ModuleType) -> None:
    version = triton.__version__
    active: object
    if tuple(map(int, version.split(".")[:2])) < _OLDEST:
        active = _Refusal(version, "it needs {}.{} or later".format(*_OLDEST))
    else:
        try:
            active = _install(triton)
        except (AttributeError, ImportError) as error:
            active = _Refusal(version, str(error))
    # Before 2.3 there is no way to replace the driver.
    if hasattr(triton.runtime.driver, "set_active"):
        triton.runtime.driver.set_active(active)
