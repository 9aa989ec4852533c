"""Which configurations `triton.autotune` compiles and runs."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest

import ptxjit

pytest.importorskip("triton")

import triton
import triton.language as tl
from test_triton import Tensor, adapted  # noqa: F401


@triton.jit
def count_runs(runs: tl.tensor, data: tl.tensor, steps: tl.tensor, ID: tl.constexpr, STAGES: tl.constexpr) -> None:
    tl.static_assert(ID != 0)
    # Each stage takes 16 KB of shared memory.
    for step in tl.range(steps, num_stages=STAGES):
        place = data + step * 4096 + tl.arange(0, 4096)
        tl.store(place, tl.load(place) + 1)
    tl.store(runs + ID, tl.load(runs + ID) + 1)


class Tuner:
    """The first configuration fails an assertion, and the second needs too much shared memory."""

    def __init__(self, **options: Any) -> None:
        self.hooked: list[int] = []
        configs = [
            triton.Config({"ID": index, "STAGES": stages}, pre_hook=None if options.get("cache_results") else self.hook)
            for index, stages in enumerate([1, 12, 1, 1, 1])
        ]
        self.kernel = triton.autotune(configs, key=["steps"], **options)(count_runs)

    def hook(self, arguments: dict[str, Any]) -> None:
        self.hooked.append(arguments["ID"])

    def run(self) -> list[int]:
        runs = np.zeros(5, np.int32)
        self.kernel[(1,)](Tensor(runs), Tensor(np.zeros(2 * 4096, np.float32)), 2)
        return runs.tolist()


@pytest.fixture(autouse=True)
def default_mode(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("PTXJIT_AUTOTUNE", raising=False)


def test_the_first_that_fits_runs_once() -> None:
    tuner = Tuner()
    assert tuner.run() == tuner.run() == [0, 0, 1, 0, 0]
    assert tuner.hooked == [0, 1, 2, 2, 2]


def test_pruning_comes_first() -> None:
    tuner = Tuner(prune_configs_by={"early_config_prune": lambda configs, *_, **__: configs[3:]})
    assert tuner.run() == [0, 0, 0, 1, 0]


def test_none_fits() -> None:
    with pytest.raises(triton.OutOfResources, match="shared memory"):
        Tuner(prune_configs_by={"early_config_prune": lambda configs, *_, **__: configs[1::-1]}).run()


def test_all_are_tried_in_spite_of_an_earlier_choice(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    assert Tuner(cache_results=True).run() == [0, 0, 1, 0, 0]
    monkeypatch.setenv("PTXJIT_AUTOTUNE", "all")
    assert [bool(count) for count in Tuner(cache_results=True).run()] == [False, False, True, True, True]


def test_a_bad_mode_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PTXJIT_AUTOTUNE", "best")
    with pytest.raises(ptxjit.Error, match="PTXJIT_AUTOTUNE must be 'first' or 'all', not 'best'"):
        Tuner().run()
