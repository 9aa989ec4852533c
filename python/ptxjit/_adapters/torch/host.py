"""An operator as the host runs it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from . import precision
from .operands import Arguments, Compute, Keywords, Operands

# Adds to the arguments what must be taken from a device's state in the order of the calls. With no device, it makes
# that up.
Prepare = Callable[[int | None, Arguments, Keywords], tuple[Arguments, Keywords]]


class HostOperator(NamedTuple):
    operands: Operands
    # The operator for CPU tensors.
    compute: Compute
    # Whether its tensors may be sparse or nested, and whether their negation may be left to it.
    takes_any_layout: bool
    takes_negated: bool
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
