// Lights up the rows that stand for the same PTX lines as the current one.
"use strict";

const MIN_PANE_WIDTH = 330;

const main = document.querySelector("main");
const kernelMenu = document.getElementById("kernel");

function getPtxLines(row) {
  return row.dataset.ptx.split(" ");
}

class Pane {
  constructor(toggle) {
    this.toggle = toggle;
    this.section = document.getElementById(toggle.value);
    this.view = this.section.querySelector(".code");
    /** In a stage, the part of each kernel. */
    this.parts = this.section.matches(".stage") ? [...this.view.children] : [];
    this.rows = [...this.view.querySelectorAll("[data-ptx]")];
    /** For each PTX line, indices into `rows`. */
    this.byLine = new Map();
    this.rows.forEach((row, index) => {
      for (const line of getPtxLines(row)) {
        if (!this.byLine.has(line)) this.byLine.set(line, []);
        this.byLine.get(line).push(index);
      }
    });
    this.lit = [];
  }

  light(lines) {
    for (const row of this.lit) row.classList.remove("lit");
    const indices = new Set(lines.flatMap((line) => this.byLine.get(line) ?? []));
    this.lit = [...indices].sort((a, b) => a - b).map((index) => this.rows[index]);
    for (const row of this.lit) row.classList.add("lit");
    const count = this.lit.length;
    this.section.querySelector("output").value =
      lines.length ? `${count || "no"} ${count === 1 ? "line" : "lines"}` : "";
  }

  /** The number of the kernel that `row` is in, or -1. */
  getKernel(row) {
    return this.parts.indexOf(row.closest(".part"));
  }

  /** The lit rows, and only those of the chosen kernel if it has some. */
  getMatches() {
    const own = this.lit.filter((row) => this.getKernel(row) === kernelMenu.selectedIndex);
    return own.length ? own : this.lit;
  }

  /** Whether `row` is in view, and not under the part's title. */
  shows(row) {
    const { top, height } = row.getBoundingClientRect();
    const offset = top - this.view.getBoundingClientRect().top;
    return offset >= height && offset + height <= this.view.clientHeight;
  }

  reveal(row) {
    if (!row || this.section.hidden || this.shows(row)) return;
    const offset = row.getBoundingClientRect().top - this.view.getBoundingClientRect().top;
    this.view.scrollTop += offset - this.view.clientHeight / 3;
  }
}

const panes = [...document.querySelectorAll("nav input")].map((toggle) => new Pane(toggle));
const ptxPane = panes.find((pane) => pane.section.id === "ptx");
const dialectPane = panes.find((pane) => pane.parts.length);
let current = null;

function getPane(element) {
  return panes.find((pane) => pane.section.contains(element));
}

function getShownPanes() {
  return panes.filter((pane) => !pane.section.hidden);
}

/** Makes `row` the current one, or none. A held row stays so when the pointer moves on. */
function follow(row, isHeld) {
  main.classList.toggle("held", isHeld);
  current?.classList.remove("current");
  current = row;
  for (const pane of panes) pane.light(row ? getPtxLines(row) : []);
  if (!row) return;
  row.classList.add("current");

  const own = getPane(row);
  const inKernel = own.parts.length ? row : dialectPane?.getMatches()[0];
  if (inKernel) kernelMenu.selectedIndex = getPane(inKernel).getKernel(inKernel);
  for (const pane of panes) if (pane !== own) pane.reveal(pane.getMatches()[0]);
}

function goTo(pane, row) {
  if (!row) return;
  follow(row, true);
  pane.reveal(row);
}

/** The row of `rows` that lies `step` from the current one, or else a good one to start at. */
function getNeighbor(pane, rows, step) {
  const index = rows.indexOf(current);
  if (index >= 0) return rows[index + step];
  return pane.getMatches()[0] ?? rows.find((row) => pane.shows(row));
}

function enter(pane) {
  if (!pane) return;
  pane.view.focus();
  goTo(pane, pane.getMatches()[0]);
}

function showKernel() {
  const row = dialectPane?.parts[kernelMenu.selectedIndex].querySelector("[data-ptx]");
  if (!row) return;
  follow(row, false);
  dialectPane.reveal(row);
  // The kernel's own line has no source line, but one of the next does.
  const start = Number(row.dataset.ptx);
  const [source] = panes;
  if (source === ptxPane) return;
  const first = ptxPane.rows.find((next) => next.dataset.ptx > start && source.byLine.has(next.dataset.ptx));
  if (first) source.reveal(source.rows[source.byLine.get(first.dataset.ptx)[0]]);
}

/** Puts the panes in as few rows as leave each of them wide enough. */
function arrange() {
  for (const pane of panes) pane.section.hidden = !pane.toggle.checked;
  const count = getShownPanes().length || 1;
  const rows = Math.ceil(count / Math.max(1, Math.floor(main.clientWidth / MIN_PANE_WIDTH)));
  main.style.setProperty("--across", Math.ceil(count / rows));
  for (const pane of panes) pane.reveal(pane === getPane(current) ? current : pane.getMatches()[0]);
}

/** Returns whether the key means anything. */
function press(key) {
  const shown = getShownPanes();
  const pane = getPane(document.activeElement) ?? getPane(current) ?? shown[0];
  if (key === "Escape") {
    follow(null, false);
  } else if (panes[key - 1]) {
    panes[key - 1].toggle.click();
  } else if (!pane) {
    return false;
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    goTo(pane, getNeighbor(pane, pane.rows, key === "ArrowDown" ? 1 : -1));
  } else if (key === "ArrowRight" || key === "ArrowLeft") {
    enter(shown[shown.indexOf(pane) + (key === "ArrowRight" ? 1 : -1)]);
  } else if (key === "n" || key === "p") {
    goTo(pane, getNeighbor(pane, pane.lit, key === "n" ? 1 : -1) ?? pane.lit.at(key === "n" ? 0 : -1));
  } else {
    return false;
  }
  return true;
}

main.addEventListener("mouseover", ({ target }) => {
  const row = target.closest("[data-ptx]");
  if (row && !main.matches(".held")) follow(row, false);
});
main.addEventListener("click", ({ target }) => {
  const row = target.closest("[data-ptx]");
  if (row) follow(row, row !== current || !main.matches(".held"));
});
document.addEventListener("keydown", (event) => {
  const isModified = event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && event.key.length > 1);
  if (!isModified && event.target !== kernelMenu && press(event.key)) event.preventDefault();
});
kernelMenu.addEventListener("change", showKernel);
document.querySelector("nav").addEventListener("change", arrange);
window.addEventListener("resize", arrange);

arrange();
showKernel();
follow(null, false);
