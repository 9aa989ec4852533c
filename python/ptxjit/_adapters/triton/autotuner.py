"""Makes `triton.autotune` take the first configuration that fits.

Only the measurement is replaced, so pruning, hooks, listeners and caches stay Triton's own.
"""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

from triton.runtime.autotuner import Autotuner

from ..autotuning import takes_first

_prune_configs = Autotuner.prune_configs
_bench = Autotuner._bench


def _start_search(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    tuner._found_fit = False
    return _prune_configs(tuner, *args, **kwargs)


def _call_once(launch: Callable[[], None], quantiles: Sequence[float]) -> list[float]:
    launch()
    return [0.0] * len(quantiles)


def _rate_config(tuner: Any, *args: Any, **kwargs: Any) -> Any:
    if not takes_first():
        return _bench(tuner, *args, **kwargs)
    if getattr(tuner, "_found_fit", False):
        return [math.inf] * 3
    trial = copy.copy(tuner)
    trial.do_bench = _call_once
    # With no blocks, the kernel is compiled and held against the device's limits, but does not run.
    times = _bench(trial, *args, **{**kwargs, "grid": (0,)})
    tuner._found_fit = math.isfinite(times[0])
    return times


def install() -> None:
    Autotuner.prune_configs = _start_search
    Autotuner._bench = _rate_config
