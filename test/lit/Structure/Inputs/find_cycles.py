"""Fails if the folders of a source tree include each other in a cycle.

Usage: find_cycles.py ROOT

A folder of include/ptxjit counts as the folder of lib with the same name. The
parts of a folder are its subfolders and its own files, where a header and its
source are one. Files beside each other may form a cycle; folders may not.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

# The folders that are read, each with the name that it counts under.
TREES = {"include/ptxjit": "lib", "lib": "lib", "tools": "tools"}
# Where an include is sought, after the folder of the file itself.
SEARCHED = ["include", "lib", "tools/ptx-jit"]
SUFFIXES = {".h", ".cpp", ".def", ".td"}
INCLUDE = re.compile(r'^#?include "([^"]+)"', re.MULTILINE)

Place = tuple[str, ...]


def list_places(root: Path) -> dict[Path, Place]:
    """Gives each source its folders, which end in a slash, and its stem."""
    places = {}
    for tree, name in TREES.items():
        for file in sorted((root / tree).rglob("*")):
            if file.suffix in SUFFIXES:
                folders = (name, *file.parent.relative_to(root / tree).parts)
                places[file] = (*(f"{folder}/" for folder in folders), file.stem)
    return places


def find_includes(root: Path, file: Path) -> Iterator[Path]:
    """Skips generated files, and those of other projects."""
    for name in INCLUDE.findall(file.read_text(encoding="utf-8")):
        candidates = (folder / name for folder in (file.parent, *(root / s for s in SEARCHED)))
        if found := next(filter(Path.is_file, candidates), None):
            yield found.resolve()


def find_cycle(uses: dict[str, dict[str, str]]) -> list[str] | None:
    """A cycle through a folder, with its first part repeated at the end."""
    for start in (part for part in uses if part.endswith("/")):
        paths = [[start]]
        seen = set()
        for path in paths:
            for part in uses.get(path[-1], {}):
                if part == start:
                    return [*path, start]
                if part not in seen:
                    seen.add(part)
                    paths.append([*path, part])
    return None


def main(root: Path) -> int:
    places = list_places(root)
    # For each folder: which of its parts uses which, with one include that shows it.
    graphs: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for file, user in places.items():
        for header in find_includes(root, file):
            used = places.get(header, user)
            depth = next((i for i, (a, b) in enumerate(zip(user, used, strict=False)) if a != b), None)
            if depth is not None:
                reason = f"{file.relative_to(root)} includes {header.relative_to(root)}"
                graphs["".join(user[:depth])][user[depth]].setdefault(used[depth], reason)

    status = 0
    for folder, uses in sorted(graphs.items()):
        if cycle := find_cycle(uses):
            status = 1
            print(f"cycle in {folder or './'}: {' -> '.join(cycle)}")
            for part, following in pairwise(cycle):
                print(f"  {uses[part][following]}")
    if status == 0:
        print(f"no cycle among {len(places)} files")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
