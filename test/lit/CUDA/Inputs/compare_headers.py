"""Compares our CUDA headers and tables of exports with the toolkit's.

One probe prints every constant, size and offset that our headers declare, and the sizes of each
function's parameters. It is built against both sets of headers, and must print the same.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PRELUDE = r"""
#include <stddef.h>
#include <stdio.h>
#define SHOW(label, value) printf("%s %lld\n", label, (long long)(value))
template <typename R, typename... A> void show(const char *label, R (*)(A...)) {
  printf("%s", label);
  (printf(" %zu", sizeof(A)), ...);
  puts("");
}
"""
# Ours end before their reserved fields.
PREFIXES = {"cudaResourceDesc", "cudaPointerAttributes", "cudaFuncAttributes"}

Node = dict[str, Any]


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("inner", []):
        yield from walk(child)


def probe_declarations(tree: Node) -> Iterator[str]:
    nodes = {node["id"]: node for node in walk(tree) if node.get("completeDefinition")}
    for node in walk(tree):
        name, kind = node.get("name", ""), node.get("kind")
        if not re.match("CU|cuda", name) or node.get("isImplicit"):
            continue
        if kind in ("EnumConstantDecl", "VarDecl"):
            yield f'SHOW("{name}", {name});'
        tags = [part["decl"]["id"] for part in walk(node) if "decl" in part] if kind == "TypedefDecl" else []
        record = nodes.get(tags[0] if tags else node["id"])
        if not record or "*" in node.get("type", {}).get("qualType", ""):
            continue
        if name not in PREFIXES:
            yield f'SHOW("sizeof {name}", sizeof({name}));'
        for field in record["inner"]:
            if field["kind"] in ("FieldDecl", "IndirectFieldDecl") and "name" in field:
                yield f'SHOW("{name}.{field["name"]}", offsetof({name}, {field["name"]}));'


def pair_functions(table: str) -> Iterator[tuple[str, str, str]]:
    """Gives each implemented export, with our type and the toolkit's."""
    for name, since, function in re.findall(r"^VARIANT (\w+) (\d+) (\w+)", table, re.M):
        suffix = name[-5:] if name.endswith(("_ptsz", "_ptds")) else ""
        yield name, f"decltype(&{function})", f"PFN_{name.split('_')[0]}_v{since}{suffix}"
    for name, function in re.findall(r"^RUNTIME (cuda[A-Za-z0-9]+) (\w+)", table, re.M):
        yield name, f"decltype(&{function})", f"decltype(&{name})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("source", type=Path)
    parser.add_argument("toolkit", type=Path, help="its folder of headers")
    arguments = parser.parse_args()
    compiler, source, toolkit = arguments.compiler, arguments.source, arguments.toolkit

    def run_compiler(text: str, *flags: str) -> str:
        command = [compiler, "-std=c++20", "-w", "-DCUDART_MAJOR=13", f"-I{source}/include", f"-I{source}/lib"]
        return subprocess.check_output([*command, *flags, "-xc++", "-"], input=text, text=True)

    ours = '#define PTXJIT_EXACT_NAMES\n#include "CUDA/Runtime/API.h"\nusing namespace ptxjit::cudart;\n'
    theirs = """#include <cuda_runtime_api.h>
        #include <cuda_profiler_api.h>
        #define __CUDA_API_VERSION_INTERNAL // for the types of superseded functions
        #include <cudaTypedefs.h>
        #include <cudaProfilerTypedefs.h>
        """
    lines = list(probe_declarations(json.loads(run_compiler(ours, "-fsyntax-only", "-Xclang", "-ast-dump=json"))))
    table = run_compiler(
        """#define CUDA_VARIANT(name, since, function, arity) VARIANT name since function
        #define CUDART_FUNCTION(name, function, arity) RUNTIME name function
        #define CUDART_NO_CONTEXT CUDART_FUNCTION
        #define CUDART_PLAIN CUDART_FUNCTION
        #define CUDART_RESULTS CUDART_FUNCTION
        #include "CUDA/Driver/Functions.def"
        #include "CUDA/Runtime/Functions.def"
        """,
        "-E",
        "-P",
    )
    functions = list(pair_functions(table))

    outputs = []
    for side, headers in enumerate((ours, theirs), 1):
        calls = [f'show("{function[0]}", {function[side]}());' for function in functions]
        with tempfile.TemporaryDirectory() as folder:
            text = headers + PRELUDE + "int main() {\n" + "\n".join(lines + calls) + "\n}"
            run_compiler(text, f"-I{toolkit}", "-o", f"{folder}/probe")
            outputs.append(subprocess.check_output(f"{folder}/probe", text=True).splitlines())
    differences = list(difflib.unified_diff(outputs[0], outputs[1], "ours", "toolkit", lineterm="", n=0))
    print("\n".join(differences or outputs[0]))
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
