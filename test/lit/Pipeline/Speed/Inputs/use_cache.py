"""Run a kernel with the disk cache, and look at what that leaves in its folder."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

KERNEL, FOLDER = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
ARGUMENTS = ["--grid=1", "--arg=u32:2", "--arg=f32:2", "--arg=f32[2]=iota", "--arg=f32[2]=1", "--print=3"]


def start(*flags, block=32, disable="0", **options):
    environment = os.environ | {"PTXJIT_CACHE_DIR": str(FOLDER), "CUDA_CACHE_DISABLE": disable}
    command = ["ptx-jit", "run", "-", f"--block={block}", *ARGUMENTS, *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes, **options)


def run(*flags, text=KERNEL, copies=1, **options):
    """Return the entries, each with what changes when it is written again."""
    processes = [start(*flags, **options) for _ in range(copies)]
    for process in processes:
        process.stdin.write(text)
        process.stdin.close()
    for process in processes:
        assert process.stdout.read().split() == ["1", "3"] and process.wait() == 0
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in FOLDER.glob("llvmcache-*")}


assert not run(disable="1"), "CUDA_CACHE_DISABLE turns it off"
first = run(copies=6)
(entry,) = first
assert run() == first, "a second run compiles nothing"

whole = entry.read_bytes()
middle = len(whole) // 2
for damaged in (b"", whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
    entry.write_bytes(damaged)
    run()
    assert entry.read_bytes() == whole, "a damaged entry is compiled again"

entry.unlink()
# The system kills this one when it has written half of the entry.
writer = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (middle, middle)))
writer.communicate(KERNEL)
assert writer.returncode == -signal.SIGXFSZ and not entry.exists()
(leftover,) = run().keys() - {entry}
assert entry.read_bytes() == whole and leftover.stat().st_size == middle, "half a file is never taken for an entry"
leftover.unlink()

# An entry starts with the key that names it. Behind this one's, put code that gives another result.
start().communicate(KERNEL.replace("fma.rn", "fma.rn.sat"))
(other,) = run().keys() - {entry}
key = entry.name.removeprefix("llvmcache-").encode()
planted = key + other.read_bytes()[len(key) :]
other.replace(entry)
run()
assert entry.read_bytes() == whole, "an entry that has been renamed is compiled again"
entry.write_bytes(planted)
assert start().communicate(KERNEL)[0].split() == ["1", "1"]
for mode in (0o770, 0o707, 0o1777):
    FOLDER.chmod(mode)
    output, warning = start(stderr=subprocess.PIPE).communicate(KERNEL)
    assert output.split() == ["1", "3"], "nothing is loaded from a folder that others can write to"
    assert "is off, since others can write to it" in warning
    assert run(block=64).keys() == {entry}, "nor stored there"
FOLDER.chmod(0o700)
entry.chmod(0o666)
run()
assert entry.read_bytes() == whole, "an entry that others can write to is compiled again"

assert len(run(block=64)) == 2
assert len(run("-O0")) == 3
assert len(run(text=KERNEL + ".global .u32 another;")) == 3, "what the kernel does not reach is no part of the key"
assert len(run(text=KERNEL.replace("ret;", "exit;"))) == 4

(FOLDER / "llvmcache-old").write_bytes(os.urandom(2 << 20))
os.utime(FOLDER / "llvmcache-old", (0, 0))
(FOLDER / "not-ours").write_bytes(bytes(2 << 20))
assert FOLDER / "llvmcache-old" not in run("--cache-size=1048576", block=96), "the oldest entry makes room"
assert (FOLDER / "not-ours").exists()
