"""cuda.core, and numba-cuda through it, give the driver cubins. One with line information holds its PTX."""

from types import ModuleType
from typing import Any

from . import leaks


def _add_line_information(options_class: Any) -> None:
    finish = options_class.__post_init__

    def finish_with_lines(options: Any) -> None:
        # A debug build holds its PTX anyway, and a link to PTX makes no cubin.
        if not options.debug and not getattr(options, "ptx", False):
            options.lineinfo = True
        finish(options)

    options_class.__post_init__ = finish_with_lines


def adapt(core: ModuleType) -> None:
    leaks.ignore_bindings()
    # Before release 0.5, these were only in `cuda.core.experimental`.
    for name in {"LinkerOptions", "ProgramOptions"} & set(dir(core)):
        _add_line_information(getattr(core, name))
