"""What the wheel installs, and the ways to make a process use it."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ptxjit

ROOT = Path(__file__).parents[2]

# A context made through one name of the driver must be current under the other.
USE_DRIVER = """
import ctypes
one, other = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libcuda.so")
made, current, name = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.create_string_buffer(99)
assert one.cuInit(0) == one.cuCtxCreate_v2(ctypes.byref(made), 0, 0) == 0
assert other.cuCtxGetCurrent(ctypes.byref(current)) == 0 and current.value == made.value
assert other.cuDeviceGetName(name, 99, 0) == 0
print(name.value.decode())
"""

SHOW_CXX_LIBRARY = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **arguments) {
  Dl_info info;
  dladdr(dlsym(dlopen(arguments[1], RTLD_NOW), "__cxa_throw"), &info);
  fputs(info.dli_fname, stdout);
}
"""


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=cwd).stdout


def test_the_readmes_examples_run() -> None:
    readme = (ROOT / "README.md").read_text()
    [script] = re.findall(r"```python\n(.*?)```", readme, re.S)
    assert run(sys.executable, "-c", script, cwd=ROOT) == "[ 1.  3.  5.  7.  9. 11. 13. 15.]\n"
    [command] = re.findall(r"^ptx-jit run (?:.*\\\n)*.*", readme, re.M)
    assert run("bash", "-c", command, cwd=ROOT).split() == [str(2 * x + 1) for x in range(8)]


def test_it_needs_only_the_systems_basic_libraries() -> None:
    package = Path(ptxjit.__file__).parent
    needs = re.findall(r"(lib[\w+]+)\S* => (\S+)", run("ldd", package / "bin/ptx-jit", *package.rglob("*.so*")))
    outside = {name for name, path in needs if not path.startswith(str(package.parent))}
    assert {"libc"} <= outside <= {"libc", "libgcc_s", "libm", "libstdc++", "libz"}


def test_its_tag_is_that_which_auditwheel_finds() -> None:
    wheel = Path(os.environ["WHEEL"])
    [tag] = re.findall(r'platform\s+tag:\s+"(manylinux_\w+)"', run(sys.executable, "-m", "auditwheel", "show", wheel))
    assert wheel.name.endswith(f"-cp311-abi3-{tag}.whl")
    # A build on Debian 12 must run on Ubuntu 22.04.
    if platform.libc_ver() == ("glibc", "2.36"):
        assert tag == "manylinux_2_35_x86_64"


def test_its_copies_of_libraries_take_the_place_of_no_others() -> None:
    script = "import ctypes, os, ptxjit; ptxjit.activate(); ctypes.CDLL('{}', os.RTLD_NOLOAD)"
    for name in ("liblz4.so.1", "libtbb.so.12", "libzstd.so.1"):
        assert "OSError" in run(sys.executable, "-c", script.format(name))


def test_a_program_keeps_its_own_cxx_library(tmp_path: Path) -> None:
    """The program is linked as conda's Python is, and opens each of our libraries before any other in C++."""
    own = Path(shutil.copy(run("clang-22", "-print-file-name=libstdc++.so.6").strip(), tmp_path))
    (tmp_path / "main.c").write_text(SHOW_CXX_LIBRARY)
    assert not run("clang-22", "main.c", "-Wl,--disable-new-dtags,-rpath,$ORIGIN", "-o", "main", cwd=tmp_path)
    for library in ptxjit.get_library_dir().glob("*.so*"):
        assert run(tmp_path / "main", library) == str(own), library


def test_activate_reaches_this_process_and_its_children() -> None:
    start = "import ptxjit, subprocess, sys; ptxjit.activate(); ptxjit.activate()\n"
    assert run(sys.executable, "-c", start + USE_DRIVER).startswith("ptx-jit on")
    child = f"subprocess.run([sys.executable, '-c', {USE_DRIVER!r}])"
    assert run(sys.executable, "-c", start + child).startswith("ptx-jit on")


def test_activate_gives_children_the_environment_of_exec() -> None:
    show = ["printenv", "LD_AUDIT", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PATH"]
    script = f"import ptxjit, subprocess; ptxjit.activate(); subprocess.run({show})"
    assert run(sys.executable, "-c", script) == run("ptx-jit", "exec", *show)


def test_it_has_all_that_exec_needs() -> None:
    assert run("ptx-jit", "doctor").endswith("No problem found.\n")
    assert run("ptx-jit", "exec", "nvidia-smi", "-L").startswith("GPU 0: ptx-jit on")


def test_exec_activates_python() -> None:
    script = USE_DRIVER + "import sys; print('ptxjit' in sys.modules)"
    assert re.fullmatch(r"ptx-jit on .*\nTrue\n", run("ptx-jit", "exec", "--", sys.executable, "-c", script))
    assert run(sys.executable, "-c", "import sys; print('ptxjit' in sys.modules)") == "False\n"


def test_activate_refuses_to_join_another_driver(tmp_path: Path) -> None:
    other = tmp_path / "libcuda.so.1"
    run("clang-22", "-shared", "-xc", "/dev/null", "-Wl,-soname,libcuda.so.1", "-o", other)
    script = f"import ctypes, ptxjit; ctypes.CDLL('{other}'); ptxjit.activate()"
    assert "RuntimeError: another libcuda.so.1 is loaded already" in run(sys.executable, "-c", script)


@pytest.mark.parametrize("flags", [[], ["--ptx-jit"]])
def test_the_plug_in_comes_before_conftest(tmp_path: Path, flags: list[str]) -> None:
    (tmp_path / "conftest.py").write_text(USE_DRIVER + "assert name.value.startswith(b'ptx-jit')")
    (tmp_path / "test_it.py").write_text("def test_it(): pass")
    assert ("1 passed" in run(sys.executable, "-m", "pytest", *flags, cwd=tmp_path)) == bool(flags)


def test_c_programs_build_against_it(tmp_path: Path) -> None:
    folders = f"-I{ptxjit.get_include_dir()}", f"-L{ptxjit.get_library_dir()}"
    assert not run("clang-22", ROOT / "examples/launch_saxpy.c", *folders, "-lcuda", "-o", tmp_path / "main")
    assert run("ptx-jit", "exec", tmp_path / "main", ROOT / "examples/saxpy.ptx").endswith("2 * 3 + 1 = 7\n")
