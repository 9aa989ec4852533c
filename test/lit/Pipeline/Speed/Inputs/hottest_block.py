"""Print the run of straight-line assembly that has the most FMAs."""

import re
import sys

blocks = re.split(r"^(?:\.LBB\w+:|\tj\w+\t).*$", sys.stdin.read(), flags=re.MULTILINE)
print(max(blocks, key=lambda block: block.count("vfmadd")))
