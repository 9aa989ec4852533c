"""The checks on the memory of PyTorch and CuPy. Each suite in `checked` runs under pytest, with all checks."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITES = Path(__file__).parent / "checked"


def find_marked_lines(suite: Path) -> dict[str, tuple[int, str]]:
    """A comment `# TEST: TEXT` marks the line that a test must be failed for, with the text of the report."""
    lines = enumerate(suite.read_text().splitlines(), start=1)
    marks = ((number, re.search(r"(?:#|//) (test_[\w ]+): (.*)", line)) for number, line in lines)
    return {name: (number, mark[2]) for number, mark in marks if mark for name in mark[1].split()}


@pytest.mark.parametrize(("name", "clients"), [("tensors.py", ["torch", "triton"]), ("arrays.py", ["cupy"])])
def test_only_the_wrong_kernels_are_reported(name: str, clients: list[str]) -> None:
    for client in clients:
        if not importlib.util.find_spec(client):
            pytest.skip(f"{client} is not installed")
    options = ["-p", "no:cacheprovider", "--show-capture=no", "-rN"]
    command = ["ptx-jit", "exec", "--", sys.executable, "-B", "-m", "pytest", *options, SUITES / name]
    environment = {**os.environ, "PTXJIT_CHECK": "memory,init,race,sync,leak"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)

    _, *parts = re.split(r"^_+ (test_\w+) _+$", result.stdout, flags=re.MULTILINE)
    failures, expected = dict(zip(parts[::2], parts[1::2])), find_marked_lines(SUITES / name)
    assert failures.keys() == expected.keys(), result.stdout
    assert re.search(r"=+ \d+ failed, \d+ passed(, \d+ warnings?)? in ", result.stdout)
    for test, (line, text) in expected.items():
        assert text in failures[test]
        assert "cupy" in clients or f"{name}:{line}" in failures[test]
    assert "leak" not in result.stderr and "the checks found" not in result.stderr
