"""Uses the page of the-page-works-in-a-browser.ptx, and prints what it shows.

Usage: use_page.py PAGE
"""

import json
import sys
from pathlib import Path

from browser import Browser

# For each pane, the rows that are coloured and really on the screen.
LIST_LIT = """[...document.querySelectorAll("section")].map((pane) => [pane.id,
  [...pane.querySelectorAll(".row")].filter((row) => {
    const { x, y } = row.getBoundingClientRect();
    return getComputedStyle(row).backgroundColor !== "rgba(0, 0, 0, 0)" &&
      document.elementFromPoint(Math.max(x, pane.offsetLeft) + 8, y + 8) === row;
  }).map((row) => row.textContent.trim())])"""


def find_row(pane: str, text: str) -> str:
    return f"[...document.querySelectorAll('#{pane} .row')].findLast((r) => r.textContent.includes({json.dumps(text)}))"


def show(browser: Browser, step: str) -> None:
    print("==", step, "in", browser.evaluate("document.querySelector('select').value"))
    for pane, rows in browser.evaluate(LIST_LIT):
        if rows:
            print(f"{pane}:", " | ".join(rows))


def main() -> None:
    page = Path(sys.argv[1])
    with Browser(page.with_suffix(".profile")) as browser:
        browser.open(page)
        browser.point_at(find_row("ptx", "popc.b32"))
        show(browser, "PTX")
        browser.point_at(find_row("asm", "vsqrtps"))
        show(browser, "assembly")
        browser.point_at(find_row("source", "count bits"), click=True)
        browser.point_at(find_row("llvm", "@llvm.sqrt.v8f32(<8 x float> %"))
        show(browser, "held")
        browser.press("1", "3", "4", "5", "6", "7", "Escape")
        browser.point_at(find_row("ptx", "popc.b32"), click=True)
        browser.press("ArrowDown", "ArrowRight")
        show(browser, "keys")

        print("== page")
        print("focus:", browser.evaluate("document.activeElement.ariaLabel"))
        remark = "[...document.querySelectorAll('#ptx .remark')].at(-1)"
        print("above:", browser.evaluate(remark + ".previousElementSibling.textContent"))
        print("remark:", browser.evaluate(remark + ".textContent"))
        print("title:", browser.evaluate("document.title"))
        for pane in ("source", "ptx"):
            print(f"{pane}:", browser.evaluate(find_row(pane, "onerror") + ".textContent"))
        print("elements:", browser.evaluate("[...document.querySelectorAll('script, img')].map((e) => e.localName)"))
        for kind in ("Network.requestWillBeSent", "Runtime.exceptionThrown"):
            print(f"{kind}:", sum(event["method"] == kind for event in browser.events))


main()
