"""Makes Inductor, which is behind `torch.compile`, take the first configuration that fits, and time none.

It runs its kernels through Triton's adapter or straight through our driver, so nothing else of it needs changing.
Each step is only a saving of time, and is left out if a release of PyTorch has no place for it.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .autotuning import get_cache_tag, takes_first


def _wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Has `wrapper` called in place of a function, with that function as its first argument."""
    if original := getattr(owner, name, None):

        @functools.wraps(original)
        def call(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        setattr(owner, name, call)


def _is_untuned(tuner: Any) -> bool:
    return tuner.device_props.type == "cuda" and takes_first()


def _fits(kernel: Any) -> bool:
    """Inductor finds this out only when it loads a kernel, which its worker processes do not do."""
    from triton.runtime import driver

    # A kernel for the static launcher has its needs on itself.
    needs = getattr(kernel, "metadata", kernel)
    return needs.shared <= driver.active.utils.get_device_properties(0)["max_shared_mem"]


def _adapt_kernels(heuristics: ModuleType) -> None:
    def compile_first(compile_all: Callable[[Any], None], tuner: Any) -> None:
        if tuner.configs and not tuner.compile_results and _is_untuned(tuner):
            *others, last = tuner.configs
            for config in others:
                tuner.configs = [config]
                try:
                    compile_all(tuner)
                except heuristics.NoTritonConfigsError:
                    continue
                if _fits(tuner.compile_results[0].kernel):
                    return
                tuner.compile_results = []
            tuner.configs = [last]
        compile_all(tuner)

    def add_no_configs(add: Callable[[Any], None], tuner: Any) -> None:
        if not _is_untuned(tuner):
            add(tuner)

    def keep_launcher(improve: Callable[..., Any], tuner: Any, launcher: Any, *args: Any, **kwargs: Any) -> Any:
        return launcher if _is_untuned(tuner) else improve(tuner, launcher, *args, **kwargs)

    tuner_class = getattr(heuristics, "CachingAutotuner", None)
    _wrap(tuner_class, "_precompile_worker", compile_first)
    _wrap(tuner_class, "_dynamic_scale_rblock", add_no_configs)
    _wrap(tuner_class, "coordinate_descent_tuning", keep_launcher)
    _wrap(tuner_class, "_combo_sequential_autotune", keep_launcher)


def _adapt_algorithms(selection: ModuleType) -> None:
    def choose_first(choose: Callable[..., Any], cache: Any, name: str, choices: Any, *args: Any, **kwargs: Any) -> Any:
        if len(choices) > 1 and choices[0].layout.device.type == "cuda" and takes_first():
            for narrow in getattr(cache, "preprocessing_fns", []):
                choices = narrow(choices)
            choices = next(([choice] for choice in choices[:-1] if _can_load(choice)), choices[-1:])
        return choose(cache, name, choices, *args, **kwargs)

    _wrap(getattr(selection, "AlgorithmSelectorCache", None), "__call__", choose_first)


def _can_load(choice: Any) -> bool:
    try:
        getattr(choice, "precompile", lambda: None)()
    except Exception:
        # Inductor too passes over a choice that fails in any way.
        return False
    return True


def _adapt_padding(padding: ModuleType) -> None:
    """Inductor times each product of odd sizes with padding and without."""
    _wrap(padding, "_should_pad", lambda decide, *args, **kwargs: not takes_first() and decide(*args, **kwargs))


def _adapt_caches(caches: ModuleType) -> None:
    """The description of the system is part of the key of each compiled graph and of each timing."""
    describe = caches.CacheBase.get_system

    def describe_with_tag() -> dict[str, Any]:
        system = describe()
        return {**system, "hash": f"{system['hash']}-{get_cache_tag()}"}

    caches.CacheBase.get_system = staticmethod(describe_with_tag)


_STEPS = {
    "torch._inductor.codecache": _adapt_caches,
    "torch._inductor.fx_passes.pad_mm": _adapt_padding,
    "torch._inductor.runtime.triton_heuristics": _adapt_kernels,
    "torch._inductor.select_algorithm": _adapt_algorithms,
}


def adapt(module: ModuleType) -> None:
    _STEPS[module.__name__](module)
