from typing import TypedDict

_Dim3 = tuple[int, int, int]

class _DeviceFacts(TypedDict):
    capability: int
    workers: int
    threads_per_block: int
    registers_per_block: int
    shared_bytes_per_block: int

version: str

def describe_device() -> _DeviceFacts: ...
def get_display_name(symbol: str, /) -> str: ...

class Loan:
    def __init__(self, array: object) -> None: ...
    @property
    def address(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def contiguous(self) -> bool: ...

class Executable:
    @staticmethod
    def load(image: bytes, name: str, strict: bool, flags: dict[str, str], /) -> Executable: ...
    def get_warnings(self) -> list[str]: ...
    def list_kernels(self) -> dict[str, list[tuple[str, str, int]]]: ...
    def find_variable(self, name: str, /) -> tuple[int, int]: ...
    def estimate_registers(self, kernel: str, /) -> int: ...
    def launch(
        self,
        kernel: str,
        grid: _Dim3,
        block: _Dim3,
        shared: int,
        cooperative: bool,
        arguments: list[bytes],
        interruptible: bool,
        /,
    ) -> None: ...
    def emit(self, kernel: str | None, stage: str, block: _Dim3, /) -> str: ...
