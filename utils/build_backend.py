"""Builds wheels as scikit-build-core does, and has auditwheel finish them.

That bundles the libraries which not every system has, under names that clash with no other package's copy, and gives
the oldest `manylinux` tag that the binaries meet.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403


def build_wheel(  # type: ignore[no-redef]
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(folder, build.build_wheel(folder, config_settings, metadata_directory))
        repaired = Path(folder, "repaired")
        # It runs patchelf, also from an environment that is not activated.
        path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
        command = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", str(repaired), str(wheel)]
        if subprocess.run(command, env={**os.environ, "PATH": path}).returncode == 0:
            [wheel] = repaired.iterdir()
        else:
            print(f"warning: {wheel.name} got no manylinux tag, and is only for this system", file=sys.stderr)
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
