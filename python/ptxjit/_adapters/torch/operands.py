"""What an operator's schema says of its arguments, and the checks that its CUDA kernel would make of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from .views import CPU

Arguments = Sequence[Any]
Keywords = dict[str, Any]
Compute = Callable[..., Any]

# The arguments that a CUDA kernel takes from the CPU too, besides tensors of no dimensions.
_FROM_THE_CPU = {
    "_ctc_loss": {"targets", "input_lengths", "target_lengths"},
    "_ctc_loss_backward": {"targets", "input_lengths", "target_lengths"},
    "_foreach_addcdiv": {"scalars"},
    "_foreach_addcdiv_": {"scalars"},
    "_foreach_addcmul": {"scalars"},
    "_foreach_addcmul_": {"scalars"},
    "_index_put_impl_": {"indices"},
    "_nested_from_padded": {"cpu_nested_shape_example"},
    "bernoulli_": {"p"},
    "index": {"indices"},
}

# These take integers as floats.
_ON_FLOATS = ("copysign", "special_", "xlogy")

_WIDEST = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}


class Table(dict[str, Compute]):
    """Functions of ours, by the names of the operators that they stand for."""

    def add(self, *names: str) -> Callable[[Compute], Compute]:
        def register(compute: Compute) -> Compute:
            self.update(dict.fromkeys(names, compute))
            return compute

        return register


def get_tensors(value: object) -> list[Tensor]:
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, Tensor)]


def map_tensors(function: Callable[[Tensor], Tensor], value: Any) -> Any:
    if isinstance(value, Tensor):
        return function(value)
    if type(value) is dict:
        return {name: map_tensors(function, each) for name, each in value.items()}
    return type(value)([map_tensors(function, each) for each in value]) if type(value) in (list, tuple) else value


class Operands:
    def __init__(self, schema: torch.FunctionSchema) -> None:
        self.name: str = schema.name.partition("::")[2]
        self.names = [argument.name for argument in schema.arguments]
        # The dispatcher passes an argument by its name only if it has to, and leaves out those with default values.
        self._keys = [each.name if each.kwarg_only else index for index, each in enumerate(schema.arguments)]
        aliases = [argument.alias_info for argument in schema.arguments]
        self.written = [key for key, alias in zip(self._keys, aliases) if alias and alias.is_write]
        sets = [alias and alias.before_set for alias in aliases]
        # For each result, the argument that it is, if any.
        self.returned = [
            self._keys[sets.index(each.alias_info.before_set)] if each.alias_info else None for each in schema.returns
        ]
        self.plain_tensors = [index for index, each in enumerate(schema.arguments) if str(each.type) == "Tensor"]

    def items(self, args: Arguments, kwargs: Keywords) -> Iterator[tuple[str, Any]]:
        yield from zip(self.names, args)
        yield from kwargs.items()

    def merge_results(self, results: Any, args: Arguments, kwargs: Keywords, move: Callable[[Tensor], Tensor]) -> Any:
        """What the operator returns: the arguments that it wrote, and its new tensors after `move`."""
        if len(self.returned) == 1:
            return map_tensors(move, results) if (key := self.returned[0]) is None else pick(key, args, kwargs)
        merged = [
            map_tensors(move, each) if key is None else pick(key, args, kwargs)
            for key, each in zip(self.returned, results or ())
        ]
        return tuple(merged) or None

    def check_devices(self, args: Arguments, kwargs: Keywords) -> None:
        if self.name == "copy_":
            return
        written = {key if isinstance(key, str) else self.names[key] for key in self.written}
        devices = {
            tensor.device: None
            for name, value in self.items(args, kwargs)
            for tensor in get_tensors(value)
            if not tensor.is_cpu or ((tensor.dim() or name in written) and name not in _FROM_THE_CPU.get(self.name, ()))
        }
        if len(devices) > 1:
            first, second, *_ = devices
            raise RuntimeError(
                "Expected all tensors to be on the same device, but found at least two devices, "
                f"{first} and {second}! (in {self.name})"
            )

    def wrap_numbers(self, args: Arguments) -> Arguments:
        """The dispatcher turns the tensors that stand for numbers into numbers, and few operators take those back."""
        numbers = [index for index in self.plain_tensors if index < len(args) and type(args[index]) in _WIDEST]
        if not numbers:
            return args
        args, partner = list(args), next(iter(get_tensors(args)), None)
        for index in numbers:
            number = args[index]
            if type(number) is int and self.name.startswith(_ON_FLOATS):
                number = float(number)
            args[index] = torch.tensor(number, dtype=_WIDEST[type(number)], device=CPU)
            # A number has less say in the result's type than a tensor of no dimensions has.
            if partner is not None and (dtype := torch.result_type(partner, number)) != torch.result_type(
                partner, args[index]
            ):
                args[index] = args[index].to(dtype)
        return args


def pick(key: int | str, args: Arguments, kwargs: Keywords) -> Any:
    if isinstance(key, str):
        return kwargs.get(key)
    return args[key] if key < len(args) else None


def put(key: int | str, args: list[Any], kwargs: Keywords, value: object) -> None:
    if isinstance(key, str):
        kwargs[key] = value
    else:
        args[key] = value
