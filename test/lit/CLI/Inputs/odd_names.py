"""Runs a .cu file whose own name, and those of the folders and files around it, mean something to a shell."""

import os
import subprocess
import sys
from pathlib import Path

COMMAND, ROOT, PATH = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
NAME = "-a \"$(touch $MARK)\" `touch $MARK` ';touch $MARK;' \\ %% @b,c\né"

folder = ROOT / NAME
folder.mkdir(parents=True)
(folder / "value.h").write_text("#define VALUE 7\n")
(folder / f"{NAME}.cu").write_text('#include "value.h"\n__global__ void k(int *p) { *p = VALUE; }\n')
environment = os.environ | {"MARK": str(ROOT / "mark"), "TMPDIR": str(folder), "CUDA_CACHE_DISABLE": "0"}
if PATH:
    environment["PATH"] = PATH[0]
launch = ["--grid=1", "--block=1", "--arg=s32[1]", f"--save=0={folder / NAME}.csv", f"--cache-dir={folder}/cache"]
for flags in ([], ["--check=memory"]):
    subprocess.run([COMMAND, "run", *launch, *flags, f"./{NAME}.cu"], cwd=folder, env=environment, check=True)
    assert (folder / f"{NAME}.csv").read_text() == "7\n"
assert any(folder.glob("cache/llvmcache-*"))
assert not (ROOT / "mark").exists(), "a name ran as a command"
