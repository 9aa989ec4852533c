"""The runtime's failures as exceptions."""

from typing import NoReturn


class Error(RuntimeError):
    """A failure of ptx-jit, such as a launch past a limit. `code` is CUDA's number for it."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class PtxError(Error):
    """The PTX is invalid, does not fit the device, or uses something that is not implemented."""


class KernelFault(Error):
    """A kernel went wrong as it ran. Later launches are not affected."""


class PtxWarning(UserWarning):
    """The PTX has a spelling that NVIDIA's tools refuse."""


_CLASSES: dict[int, type[Error]] = {
    **dict.fromkeys([200, 218, 222, 801], PtxError),
    **dict.fromkeys([700, 702, 710, 714, 715, 716, 717, 718, 719], KernelFault),
}


def raise_error(code: int, message: str) -> NoReturn:
    raise _CLASSES.get(code, Error)(message.rstrip(), code)
