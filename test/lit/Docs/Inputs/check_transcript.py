"""Runs the commands in a page's `console` blocks, and compares their output with the page's.

A line of `...` stands for any lines, and ` ...` at the end of a line for the rest of it. If $PREFIX names an
installation, its command is used.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def to_pattern(line: str) -> str:
    if line.strip() == "...":
        return r"(?:.*\n)*"
    return re.escape(line.removesuffix("...")) + r".*\n" if line.endswith(" ...") else re.escape(line + "\n")


def matches(expected: str, actual: str) -> bool:
    return re.fullmatch("".join(map(to_pattern, expected.splitlines())), actual) is not None


def main() -> None:
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", Path(sys.argv[1]).read_text(), re.S | re.M))
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", blocks, re.M)
    if not steps:
        sys.exit("the page has no commands")
    if prefix := os.environ.get("PREFIX"):
        os.environ["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    failures = []
    for command, expected in steps:
        result = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if not matches(expected, result.stdout) or (result.returncode != 0) != ("error:" in expected):
            failures.append(f"$ {command}expected:\n{expected}got, with status {result.returncode}:\n{result.stdout}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
