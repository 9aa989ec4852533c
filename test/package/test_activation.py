"""Each form of activation does for its own process what `ptx-jit exec` does."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

Run = Callable[[str], None]

EXTENSION = """
__device__ int offset;
__global__ void add(int *value) { *value += offset; }
extern "C" int compute(int start, int step) {
  int *value;
  cudaMallocManaged(&value, sizeof(int));
  *value = start;
  cudaMemcpyToSymbol(offset, &step, sizeof(int));
  add<<<1, 1>>>(value);
  return cudaDeviceSynchronize() || cudaGetLastError() ? -1 : *value;
}
"""


def build(output: Path, source: str, *flags: str | Path) -> Path:
    command = ["clang-22", "-shared", "-fPIC", f"-Wl,-soname,{output.name}", "-o", output, *flags, "-xc", "-"]
    subprocess.run([*map(str, command)], input=source, text=True, check=True)
    return output


def run_late(before: str, after: str) -> None:
    script = f"import ctypes, ptxjit\n{before}\nptxjit.activate()\n{after}"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.fixture(scope="module", params=["static", "shared"])
def extension(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A library with a kernel, and with NVIDIA's runtime inside it or on its `DT_RPATH`."""
    if not (nvcc := shutil.which("nvcc")):
        pytest.skip("CUDA's toolkit is not installed")
    folder = tmp_path_factory.mktemp("extension")
    (folder / "it.cu").write_text(EXTENSION)
    search = f"-Xlinker=--disable-new-dtags,-rpath,{Path(nvcc).resolve().parents[1] / 'lib64'}"
    flags = ["-shared", "-Xcompiler=-fPIC", f"-cudart={request.param}", search]
    subprocess.run([nvcc, *flags, "it.cu", "-o", "libit.so"], cwd=folder, check=True)
    return folder / "libit.so"


@pytest.fixture
def other_cufft(tmp_path: Path) -> Path:
    return build(tmp_path / "libcufft.so.12", "int cufftGetVersion(int *version) { *version = 0; return 99; }")


@pytest.fixture
def compiler_user(tmp_path: Path) -> Path:
    """A library whose `compile` says whether its NVRTC got `-lineinfo`."""
    compiler = """
        #include <string.h>
        int nvrtcCompileProgram(void *program, int count, char **options) {
          return !strcmp(options[count - 1], "-lineinfo");
        }"""
    user = """
        int nvrtcCompileProgram(void *, int, char **);
        int compile(char *option) { return nvrtcCompileProgram(0, 1, &option); }"""
    nvrtc = build(tmp_path / "libnvrtc.so.13", compiler)
    return build(tmp_path / "libuser.so", user, nvrtc, f"-Wl,-z,relro,-z,now,-rpath,{tmp_path}")


def test_an_extension_runs(run_activated: Run, extension: Path) -> None:
    run_activated(f"import ctypes; assert ctypes.CDLL('{extension}').compute(40, 2) == 42")


def test_an_extension_that_was_loaded_first_runs(extension: Path) -> None:
    run_late(f"library = ctypes.CDLL('{extension}')", "assert library.compute(40, 2) == 42")


@pytest.mark.parametrize("extension", ["shared"], indirect=True)
def test_a_stripped_extension_that_was_loaded_first_fails(extension: Path, tmp_path: Path) -> None:
    subprocess.run(["strip", extension, "-o", tmp_path / "libit.so"], check=True)
    script = "import ctypes, ptxjit; it = ctypes.CDLL('./libit.so'); ptxjit.activate(); print(it.compute(40, 2))"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "-1\n")
    assert "activate sooner" in result.stderr


def test_every_name_of_a_library_gives_ours(run_activated: Run, other_cufft: Path) -> None:
    run_activated(f"""
import ctypes, ptxjit
names = ["libcufft.so", "libcufft.so.12", "{other_cufft}", ptxjit.get_library_dir() / "libcufft.so.12"]
assert len({{ctypes.CDLL(str(name))._handle for name in names}}) == 1
assert ctypes.CDLL(names[2]).cufftGetVersion(ctypes.byref(ctypes.c_int())) == 0
""")


def test_a_copy_that_was_loaded_first_calls_ours(other_cufft: Path) -> None:
    check = "assert library.cufftGetVersion(ctypes.byref(ctypes.c_int())) == "
    run_late(f"library = ctypes.CDLL('{other_cufft}'); {check} 99", f"{check} 0")


def test_a_library_still_searches_its_own_path(run_activated: Run, tmp_path: Path) -> None:
    build(tmp_path / "libplugin.so", "")
    source = '#include <dlfcn.h>\nint finds(void) { return dlopen("libplugin.so", RTLD_NOW) != 0; }'
    host = build(tmp_path / "libhost.so", source, "-Wl,-rpath,$ORIGIN")
    run_activated(f"import ctypes; assert ctypes.CDLL('{host}').finds()")


def test_a_compiler_keeps_the_ptx_also_after_a_library_has_gone(run_activated: Run, compiler_user: Path) -> None:
    run_activated(f"""
import _ctypes, ctypes
for _ in range(2):
    library = ctypes.CDLL("{compiler_user}")
    assert library.compile(b"-arch=sm_80") and not library.compile(b"-arch=compute_80")
    _ctypes.dlclose(library._handle)
""")


def test_a_compiler_that_was_loaded_first_keeps_the_ptx(compiler_user: Path) -> None:
    call = "library.compile(b'-arch=sm_80')"
    run_late(f"library = ctypes.CDLL('{compiler_user}'); assert not {call}", f"assert {call}")
