"""Run clang-tidy on C++ files, as `tidy.py BUILD-FOLDER FILE...`.

Nearly all of its time goes into headers, so files with the same folder and flags are checked as one translation
unit. Those whose private names clash with another's are then checked alone, as are all if there is a finding.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BATCH_SIZE = 12
# The benchmarks and the examples are built apart, so the database lacks them.
OTHER_FLAGS = ["--", "-std=c++20", "-fopenmp", "-Ibenchmarks/harness", "-Iinclude", "-isystem/usr/lib/llvm-22/include"]


def run_tidy(files: list[Path], flags: list[str]) -> subprocess.CompletedProcess[str]:
    others = [f"--extra-arg=-include{file}" for file in files[1:]]
    command = ["clang-tidy-22", "--quiet", "--extra-arg=-ferror-limit=0", str(files[0]), *others, *flags]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def check(files: list[Path], flags: list[str]) -> bool:
    result = run_tidy(files, flags)
    if result.returncode == 0:
        return True
    if len(files) == 1:
        print(result.stdout, end="", flush=True)
        return False
    broken = set(map(Path, re.findall(r"^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", result.stdout, re.M)))
    rest = [file for file in files if file not in broken] if broken & set(files) else []
    batches = [[file] for file in files if file not in rest] + ([rest] if rest else [])
    passed = [check(batch, flags) for batch in batches]
    return all(passed)


def main() -> int:
    build, *names = sys.argv[1:]
    database = json.loads(Path(build, "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): re.sub(r" -o .*", "", entry["command"]) for entry in database}
    groups: defaultdict[tuple[Path, str | None], list[Path]] = defaultdict(list)
    for file in (Path(name).resolve() for name in names):
        groups[file.parent, commands.get(file)].append(file)
    batches = [
        (files[start : start + BATCH_SIZE], ["-p", build] if command else OTHER_FLAGS)
        for (_, command), files in groups.items()
        for start in range(0, len(files), BATCH_SIZE)
    ]
    # The small ones come last, so that no core is left idle for long.
    batches.sort(key=lambda batch: -len(batch[0]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [pool.submit(check, *batch) for batch in batches]
    return 0 if all(result.result() for result in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
