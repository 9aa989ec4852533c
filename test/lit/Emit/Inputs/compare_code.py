"""Compares each kernel's `--emit=asm` with its code in `--emit=obj`.

Usage: compare_code.py TEMPORARY-FILE PTX [OPTION...]
"""

import difflib
import re
import subprocess
import sys
from pathlib import Path

ELF_MAGIC = b"\x7fELF"


def run(*command: str, given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def list_instructions(elf: bytes) -> list[str]:
    """Those of the kernels, without addresses and padding, which depend on what comes before."""
    text = run("llvm-objdump", "--disassemble", "--no-show-raw-insn", "--no-leading-addr", "-", given=elf).decode()
    kernels = re.findall(r"^<ptx_[^>]*>:\n(.*?)(?:\n\n|\Z)", text, re.MULTILINE | re.DOTALL)
    lines = (re.sub(r"(0x\w+ <.*|#.*)", "", line).strip() for kernel in kernels for line in kernel.splitlines())
    return [line for line in lines if line and not line.startswith(("nop", "int3"))]


def main() -> None:
    scratch, *arguments = sys.argv[1:]
    run("ptx-jit", *arguments, "--emit=obj", "-o", scratch)
    objects = Path(scratch).read_bytes().split(ELF_MAGIC)[1:]
    launched = [line for rest in objects for line in list_instructions(ELF_MAGIC + rest)]
    shown = list_instructions(run("llvm-mc", "--filetype=obj", given=run("ptx-jit", *arguments, "--emit=asm")))
    if not launched or launched != shown:
        sys.exit("\n".join(["The code differs.", *difflib.unified_diff(launched, shown, lineterm="")]))


main()
