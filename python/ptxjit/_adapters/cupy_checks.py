"""Shows CuPy's arrays to the checks. Its pool would round their sizes up, and cut several out of one allocation."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from cupy.cuda import Memory, MemoryPointer, MemoryPool, memory, runtime

from .. import _native


class _PoolBySize(MemoryPool):
    """Has one of CuPy's pools for each size, so that streams, graphs and statistics work as usual."""

    def __init__(self, allocator: Callable[[int], Any] | None = None) -> None:
        super().__init__(allocator)
        self._allocate = allocator or (lambda size: MemoryPointer(Memory(size), 0))
        self._by_size: dict[int, Any] = {}

    def malloc(self, size: int) -> Any:
        if size not in self._by_size:
            allocate = self._allocate
            self._by_size.setdefault(size, MemoryPool(lambda rounded: allocate(size)))
        if size and not self._by_size[size].n_free_blocks():
            self._make_room(size)
        return self._by_size[size].malloc(size)

    def _make_room(self, size: int) -> None:
        # Blocks of sizes that never come again would fill the machine's memory.
        free, total = runtime.memGetInfo()
        limit = self.get_limit()
        if free - size < total // 2 or (limit and self.total_bytes() + size > limit):
            self.free_all_blocks()
            if limit and self.total_bytes() + size > limit:
                raise memory.OutOfMemoryError(size, self.total_bytes(), limit)

    def _list_pools(self) -> list[Any]:
        # Other threads may add to them.
        return list(self._by_size.values())

    def free_all_blocks(self, stream: Any = None) -> None:
        for pool in self._list_pools():
            pool.free_all_blocks(stream)

    def n_free_blocks(self) -> int:
        return sum(pool.n_free_blocks() for pool in self._list_pools())

    def used_bytes(self) -> int:
        return sum(pool.used_bytes() for pool in self._list_pools())

    def free_bytes(self) -> int:
        return sum(pool.free_bytes() for pool in self._list_pools())

    def total_bytes(self) -> int:
        return sum(pool.total_bytes() for pool in self._list_pools())


def adapt(cupy: ModuleType) -> None:
    if _native.describe_checks()["memory"]:
        cupy.cuda.MemoryPool = _PoolBySize
        if cupy.cuda.get_allocator() == cupy.get_default_memory_pool().malloc:
            vars(cupy)["_default_memory_pool"] = pool = _PoolBySize()
            cupy.cuda.set_allocator(pool.malloc)
