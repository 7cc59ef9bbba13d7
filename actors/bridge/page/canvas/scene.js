// Draws a sheet: the host's picture, the changes not yet in it, the selection, and results on their way.

import { detailOf, fractionOf } from "../tasks/status.js";
import { h, svg } from "../ui/dom.js";
import { place } from "../ui/viewport.js";
import { marksOf } from "./marks.js";
import { middleOf } from "./space.js";

const COMING_WIDTH = 240;

export class Scene {
  #world = svg("g");
  #marks = svg("g");
  #notes = h("div", { class: "notes" });
  #markup = new WeakMap(); // of each part, as the host sent it
  #groups = new Map();
  #altered = [];
  elements = [svg("svg", { class: "scene" }, this.#world, this.#marks), this.#notes];

  /** Parts that are as they were stay in place, so that a clip goes on playing through an edit elsewhere. */
  load(text) {
    const parts = text ? [...new DOMParser().parseFromString(text, "image/svg+xml").documentElement.children] : [];
    const spare = new Map([...this.#world.children].map((part) => [this.#markup.get(part), part]));
    const wanted = parts.map((part) => {
      const markup = part.outerHTML;
      const kept = spare.get(markup) ?? part;
      spare.delete(markup);
      this.#markup.set(kept, markup);
      return kept;
    });
    const staying = new Set(wanted);
    for (const part of [...this.#world.children]) if (!staying.has(part)) part.remove();
    let next = this.#world.firstChild;
    for (const part of wanted) {
      if (part === next) next = next.nextSibling;
      else this.#world.insertBefore(part, next);
    }
    this.#groups = new Map(wanted.filter((part) => part.dataset.cell).map((part) => [part.dataset.cell, part]));
  }

  draw(sheet, viewport, editor, coming) {
    this.#world.setAttribute("transform", `translate(${viewport.x} ${viewport.y}) scale(${viewport.scale})`);
    this.#alter(sheet);
    this.#marks.replaceChildren(...marksOf(sheet, viewport, editor));
    const placeholders = coming.map((task) => placeholder(task, sheet, viewport));
    this.#notes.replaceChildren(...unsentLabels(sheet, viewport), ...placeholders);
  }

  #alter(sheet) {
    for (const group of this.#altered.splice(0)) for (const name of ["transform", "class"]) group.removeAttribute(name);
    if (!sheet.changes.size && !sheet.isDeleted) return;
    for (const [id, group] of this.#groups) {
      const alteration = sheet.cells.has(id) && alterationOf(sheet, id);
      if (!alteration) continue;
      group.setAttribute(...alteration);
      this.#altered.push(group);
    }
  }
}

/** The attribute that makes the host's picture of a cell show the changes, if it needs one. */
function alterationOf(sheet, id) {
  if (sheet.isGone(id)) return ["class", "gone"];
  const [from, to] = [sheet.bounds.get(id), sheet.box(id)];
  if (from !== to) {
    const scale = [2, 3].map((side) => (from[side] ? to[side] / from[side] : 1));
    const [turn, back] = [sheet.turnOf(id), middleOf(from).map((value) => -value)];
    return [
      "transform",
      `translate(${middleOf(to)}) rotate(${turn}) scale(${scale}) rotate(${-turn}) translate(${back})`,
    ];
  }
  const edge = sheet.lineage(id).find((cell) => sheet.routes.has(cell.id)); // a label goes with its arrow
  if (!edge) return null;
  if ([edge.source, edge.target].some((end) => sheet.cells.has(end) && sheet.isRemoved(end))) return ["class", "gone"];
  const shift = !sheet.changes.get(edge.id)?.line && sheet.shiftOf(edge.id);
  if (!shift) return ["class", "stale"];
  return shift.some(Boolean) ? ["transform", `translate(${shift})`] : null;
}

function unsentLabels(sheet, viewport) {
  const relabelled = [...sheet.changes].filter(
    ([id, { label }]) => sheet.isEditable(id) && label !== undefined && label !== (sheet.cells.get(id).label ?? ""),
  );
  return relabelled.map(([id, { label }]) => {
    const note = h("div", { class: "unsent-label" }, h("span", {}, label));
    place(note, viewport.toScreen(sheet.box(id)));
    return note;
  });
}

function placeholder(task, sheet, viewport) {
  const bar = h("progress", { value: fractionOf(task), "aria-label": "Progress" });
  const note = h(
    "div",
    { class: "coming" },
    h("strong", {}, task.status.title),
    bar,
    h("small", {}, detailOf(task) || task.status.words),
  );
  const width = task.width ?? COMING_WIDTH;
  const box = task.position ? [...task.position, width, width * 0.6] : sheet.box(task.placement.source);
  place(note, viewport.toScreen(box));
  return note;
}
