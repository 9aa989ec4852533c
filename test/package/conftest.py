"""Runs a script under each form of activation."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(params=["exec", "pytest", "call", "variable"])
def run_activated(request: pytest.FixtureRequest, tmp_path: Path) -> Callable[[str], None]:
    """Takes a script that checks itself, and that must print nothing."""

    def run(script: str) -> None:
        file = tmp_path / "test_script.py"
        start = "import ptxjit; ptxjit.activate()\n" if request.param == "call" else ""
        file.write_text(f"{start}{script}\ndef test_nothing_more(): pass\n")
        command = {
            "exec": ["ptx-jit", "exec", "--", sys.executable],
            "pytest": [sys.executable, "-m", "pytest", "--ptx-jit", "--capture=no"],
            "call": [sys.executable],
            "variable": ["env", "PTXJIT_ACTIVATE=1", sys.executable],
        }[request.param]
        result = subprocess.run([*command, os.fspath(file)], capture_output=True, text=True, cwd=tmp_path, timeout=300)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr

    return run
