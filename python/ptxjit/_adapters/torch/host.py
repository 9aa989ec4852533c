"""An operator as the host runs it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from torch import Tensor

from . import precision
from .operands import Arguments, Compute, Keywords, Operands

# Adds to the arguments what must be taken from a device's state in the order of the calls. With no device, it makes
# that up.
Prepare = Callable[[int | None, Arguments, Keywords], tuple[Arguments, Keywords]]


class HostOperator(NamedTuple):
    operands: Operands
    # The operator for CPU tensors.
    compute: Compute
    # Turns a CUDA tensor into one of those.
    view: Callable[[Tensor], Tensor]
    prepare: Prepare | None
    # The arguments of which `compute` may change more than the elements.
    reshaped: list[int | str]

    def compute_in_any_type(self, args: Arguments, kwargs: Keywords) -> Any:
        try:
            return self.compute(*args, **kwargs)
        except RuntimeError as error:
            if not precision.lacks_narrow_type(self.operands, error, args, kwargs):
                raise
        return precision.compute_in_f32(self.operands, self.compute, args, kwargs)

    def lend(self, values: Iterable[Any], devices: set[int]) -> list[Any]:
        """The values for `compute`. Notes the device of each tensor, which is -1 for the CPU."""
        lent = []
        for value in values:
            if isinstance(value, Tensor):
                devices.add(device := value.get_device())
                if device >= 0:
                    value = self.view(value)
            elif type(value) is list and value and type(value[0]) is not int:
                value = self.lend(value, devices)
            lent.append(value)
        return lent
