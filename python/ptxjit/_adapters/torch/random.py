"""Random numbers from CUDA's generators, whose state is a seed and an offset.

Each call reserves offsets, so saving, restoring and forking a state work as on a GPU, and the CPU's is left alone.
"""

import math
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .host import Prepare
from .operands import Arguments, Compute, Keywords
from .philox import Place, count_offsets, draw
from .views import CPU

aten = torch.ops.aten

_lock = threading.Lock()

# From this range on, an integer is made of two words.
_WIDE_RANGE = 2**28


def _reserve(generator: torch.Generator | None, device: int | None, offsets: int) -> Place:
    if device is None or not (offsets or generator):
        return Place(0, 0)
    generator = generator or torch.cuda.default_generators[device]
    if generator.device.type != "cuda":
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{generator.device.type}'")
    with _lock:
        place = Place(generator.initial_seed(), generator.get_offset())
        generator.set_offset(place.offset + offsets)
    return place


def reserving(count: Callable[..., int] = lambda *args: 4) -> Prepare:
    """Replaces the generator by the keyword `place`, at which `count` of the arguments are the call's own."""

    def prepare(device: int | None, args: Arguments, kwargs: Keywords) -> tuple[Arguments, Keywords]:
        kwargs = dict(kwargs)
        generator = kwargs.pop("generator", None)
        if args and isinstance(args[-1], torch.Generator):
            *args, generator = args
        return args, {**kwargs, "place": _reserve(generator, device, count(*args))}

    return prepare


def make_cpu_generator(place: Place) -> torch.Generator:
    return torch.Generator().manual_seed(hash(place))


def with_cpu_generator(compute: Compute) -> Compute:
    """For the distributions that are left to the CPU's algorithms."""
    return lambda *args, place, **kwargs: compute(*args, generator=make_cpu_generator(place), **kwargs)


def _per_turn(tensor: Tensor) -> int:
    return 2 if tensor.dtype in (torch.float64, torch.complex128) else 4


def _count_reals(tensor: Tensor, *_: object) -> int:
    return count_offsets(tensor.numel() * (2 if tensor.is_complex() else 1), _per_turn(tensor))


def _draw_uniform(tensor: Tensor, place: Place) -> Tensor:
    """In (0, 1], indexed by turn, number and thread."""
    words = draw(place, tensor.numel(), _per_turn(tensor))
    if _per_turn(tensor) == 4:
        return words.float().mul_(2.0**-32).add_(2.0**-33)
    words = words.long()
    return (words[:, 0::2] ^ (words[:, 1::2] << 21)).double().mul_(2.0**-53).add_(2.0**-54)


def _spread(numbers: Tensor, tensor: Tensor) -> Tensor:
    """The first of the numbers, as a tensor whose elements lie in the same order in memory."""
    order = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    numbers = numbers.flatten()[: tensor.numel()].view([tensor.size(axis) for axis in order])
    return numbers.permute([order.index(axis) for axis in range(tensor.dim())])


def _filling(overload: Any) -> Callable[[Compute], Compute]:
    """Has the CPU's kernel check the arguments, and treats a complex number as two."""

    def decorate(fill: Compute) -> Compute:
        def compute(tensor: Tensor, *args: Any, place: Place) -> None:
            overload(tensor.new_empty(0), *args, generator=torch.Generator())
            if tensor.numel():
                fill(tensor, place, *args)

        return compute

    return decorate


@_filling(aten.uniform_.default)
def _uniform(tensor: Tensor, place: Place, low: float = 0, high: float = 1) -> None:
    tensor = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    numbers = _spread(_draw_uniform(tensor, place), tensor)
    bounds = tensor.new_tensor([low, high])
    low, high = bounds.tolist()
    tensor.copy_(torch.add(numbers.new_tensor(low), numbers, alpha=(bounds[1] - bounds[0]).item()))
    tensor.masked_fill_(tensor == high, low)


@_filling(aten.normal_.default)
def _normal(tensor: Tensor, place: Place, mean: float = 0, std: float = 1) -> None:
    if tensor.is_complex():
        tensor, std = torch.view_as_real(tensor), std / math.sqrt(2)
    # Box and Muller's method turns each pair into a sine and a cosine.
    numbers = _draw_uniform(tensor, place)
    first, second = numbers[:, 0::2], numbers[:, 1::2]
    radius, angle = first.log().mul_(-2).sqrt_(), second * (2 * math.pi)
    torch.mul(angle.sin(), radius, out=first)
    torch.mul(angle.cos_(), radius, out=second)
    tensor.copy_(_spread(numbers, tensor).mul_(std).add_(mean))


@_filling(aten.bernoulli_.float)
def _bernoulli(tensor: Tensor, place: Place, p: float = 0.5) -> None:
    tensor.copy_(_spread(_draw_uniform(tensor, place), tensor) < p)


def _integers_per_turn(low: int, high: int | None) -> int:
    return 4 if high is not None and high - low < _WIDE_RANGE else 2


def _count_integers(tensor: Tensor, low: int, high: int | None) -> int:
    return count_offsets(tensor.numel(), _integers_per_turn(low, high))


def _integers(tensor: Tensor, low: int, high: int | None, *, place: Place) -> None:
    overload = aten.random_.__getattr__("from")
    # Where the range is the type's, or a float cannot hold its ends, only the CPU's kernel knows what they become.
    exact = 2 / torch.finfo(tensor.dtype).eps if tensor.is_floating_point() else 2**62
    if high is None or max(-low, high) > exact or not tensor.numel():
        overload(tensor, low, high, generator=make_cpu_generator(place))
        return
    overload(tensor.new_empty(1), low, high, generator=torch.Generator())
    span, per_turn = high - low, _integers_per_turn(low, high)
    numbers = draw(place, tensor.numel(), per_turn).long()
    if per_turn == 2:
        # The remainder of an unsigned number, with signed arithmetic.
        halved = ((numbers[:, 0::2] << 31) | (numbers[:, 1::2] >> 1)) % span
        numbers = halved - span + halved + (numbers[:, 1::2] & 1)
    tensor.copy_(_spread(numbers, tensor) % span + low)


def _normal_around(mean: Any, std: Any = 1.0, *, place: Place, out: Tensor | None = None) -> Tensor:
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if torch.as_tensor(std, device=CPU).lt(0).any():
        raise RuntimeError("normal expects all elements of std >= 0.0")
    shape = torch.broadcast_shapes(*(each.shape for each in tensors))
    out = tensors[0].new_empty(shape) if out is None else out.resize_(shape)
    _normal(out, place=place)
    return out.mul_(std).add_(mean)


def _count_around(*args: Any) -> int:
    return _count_reals(torch.broadcast_tensors(*(each for each in args if isinstance(each, Tensor)))[0])


def draw_keepers(like: Tensor, p: float, place: Place) -> Tensor:
    """Which elements a dropout with the probability `p` keeps."""
    keepers = torch.empty_like(like, dtype=torch.bool)
    _bernoulli(keepers, 1 - p, place=place)
    return keepers


def _dropout(tensor: Tensor, p: float, train: bool | None, *, place: Place) -> tuple[Tensor, Tensor]:
    if train is False:
        return tensor.clone(), torch.ones_like(tensor, dtype=torch.bool)
    keepers = draw_keepers(tensor, p, place)
    return (tensor * keepers).mul_(1 / (1 - p) if p < 1 else 0), keepers


def _fused_dropout(tensor: Tensor, keep: float, *, place: Place) -> tuple[Tensor, Tensor]:
    result, keepers = _dropout(tensor, 1 - keep, True, place=place)
    return result, keepers.view(torch.uint8)


# The operators that use Philox itself, and how far each moves the generator.
OPERATORS: dict[str, tuple[Compute, Prepare]] = {
    "_fused_dropout": (_fused_dropout, reserving(_count_reals)),
    "bernoulli_.float": (_bernoulli, reserving(_count_reals)),
    "native_dropout": (_dropout, reserving(_count_reals)),
    "normal_": (_normal, reserving(_count_reals)),
    "random_.from": (_integers, reserving(_count_integers)),
    "random_.to": (
        lambda tensor, high, place: _integers(tensor, 0, high, place=place),
        reserving(lambda tensor, high: _count_integers(tensor, 0, high)),
    ),
    "uniform_": (_uniform, reserving(_count_reals)),
    **{
        f"normal.{operands}{suffix}": (_normal_around, reserving(_count_around))
        for operands in ("Tensor_float", "float_Tensor", "Tensor_Tensor")
        for suffix in ("", "_out")
    },
}
