"""Checks that the manual's links lead to a file and a heading, and that the paths of sources in it exist."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE_PATH = r"`((?:benchmarks|examples|include/ptxjit|lib/[A-Z]\w*|test|tools|unittests|utils)/[\w./-]*)`"


def read_prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.S | re.M)


def find_anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def find_broken(page: Path, root: Path) -> Iterator[str]:
    prose = read_prose(page)
    for name, anchor in re.findall(r"\]\((?!\.\.\.)([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            yield f"{name}#{anchor}"
    yield from (path for path in re.findall(SOURCE_PATH, prose) if not (root / path).exists())


def main() -> None:
    root = Path(sys.argv[1])
    pages = [page for folder in (".", "docs", "benchmarks", "llvm-patches") for page in (root / folder).glob("*.md")]
    if not pages:
        sys.exit("there are no pages")
    sys.exit("\n".join(f"{page}: there is no {broken}" for page in pages for broken in find_broken(page, root)) or None)


if __name__ == "__main__":
    main()
