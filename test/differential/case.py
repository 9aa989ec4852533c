"""A kernel, its launches and the options to compile it with, and the file that holds them."""

from __future__ import annotations

import json
import math
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

Shape = tuple[int, int, int]
SIGNATURE = re.compile(r"^\.visible \.entry kernel\((.*)\)$", re.MULTILINE)


@dataclass(frozen=True)
class Launch:
    """Each launch starts from fresh buffers."""

    grid: Shape
    block: Shape
    # By parameter: 32 bits, or a buffer's name. That starts with what it holds: bits, runs, floats or halves.
    arguments: dict[str, int | str]
    cluster: Shape | None = None

    @property
    def threads(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def buffers(self) -> list[str]:
        return sorted({value for value in self.arguments.values() if isinstance(value, str)})


@dataclass(frozen=True)
class Case:
    ptx: str
    launches: list[Launch]
    environment: dict[str, str]
    # The host's floating-point mode, where that is not the default.
    mxcsr: int | None = None
    # How far past the start of a cache line each buffer starts.
    skew: int = 0

    def without_unused_parameters(self) -> Case:
        declarations = SIGNATURE.findall(self.ptx)[0].split(", ")
        used = [text for text in declarations if text and f"[{text.split()[-1]}]" in self.ptx]
        names = [text.split()[-1] for text in used]
        launches = [replace(one, arguments={name: one.arguments[name] for name in names}) for one in self.launches]
        ptx = SIGNATURE.sub(f".visible .entry kernel({', '.join(used)})", self.ptx)
        return replace(self, ptx=ptx, launches=launches)

    def save(self, path: Path, note: str) -> None:
        """Writes the PTX, and then the rest in comments."""
        host = {"environment": self.environment, "mxcsr": self.mxcsr, "skew": self.skew}
        lines = [f"launch: {json.dumps(asdict(launch))}" for launch in self.launches]
        lines += [f"host: {json.dumps(host)}", *note.splitlines()]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.ptx + "".join(f"// {line}\n" for line in lines))

    @staticmethod
    def load(path: Path) -> Case:
        text = path.read_text()
        launches = [json.loads(line) for line in re.findall(r"^// launch: (.*)", text, re.MULTILINE)]
        hosts = re.findall(r"^// host: (.*)", text, re.MULTILINE)
        if not launches or not hosts:
            raise ValueError(f"{path} lacks its 'launch:' or 'host:' comment")
        return Case(
            text[: text.index("// launch: ")],
            [
                Launch(
                    tuple(one["grid"]), tuple(one["block"]), one["arguments"], tuple(one.get("cluster") or ()) or None
                )
                for one in launches
            ],
            **json.loads(hosts[0]),
        )
