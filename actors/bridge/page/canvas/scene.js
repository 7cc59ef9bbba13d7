// Draws a sheet: the host's picture, the changes not yet in it, the selection, and results on their way.

import { detailOf, fractionOf } from "../tasks/status.js";
import { h, svg } from "../ui/dom.js";
import { place } from "../ui/viewport.js";

const HANDLES = { nw: [0, 0], n: [0.5, 0], ne: [1, 0], e: [1, 0.5], se: [1, 1], s: [0.5, 1], sw: [0, 1], w: [0, 0.5] };
const HANDLE_PX = 9;
const COMING_WIDTH = 240;

const rectangle = (name, [x, y, width, height], more) => svg("rect", { class: name, x, y, width, height, ...more });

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

  draw(sheet, viewport, { selection, marquee, coming }) {
    this.#world.setAttribute("transform", `translate(${viewport.x} ${viewport.y}) scale(${viewport.scale})`);
    this.#alter(sheet);
    const marks = selection.map((id) => this.#outline(sheet, viewport, id));
    if (selection.length === 1 && sheet.allows(selection[0], "resizable"))
      marks.push(...handles(viewport.toScreen(sheet.box(selection[0]))));
    if (marquee) marks.push(rectangle("marquee", viewport.toScreen(marquee)));
    this.#marks.replaceChildren(...marks);
    this.#notes.replaceChildren(...unsentLabels(sheet, viewport), ...coming.map((task) => placeholder(task, viewport)));
  }

  #outline(sheet, viewport, id) {
    const points = sheet.routes
      .get(id)
      ?.map((point) => viewport.toScreen(point).slice(0, 2))
      .join(" ");
    const more = { "data-selected": id };
    return points
      ? svg("polyline", { class: "outline", points, ...more })
      : rectangle("outline", viewport.toScreen(sheet.box(id)), more);
  }

  #alter(sheet) {
    for (const group of this.#altered.splice(0)) for (const name of ["transform", "class"]) group.removeAttribute(name);
    if (!sheet.changes.size) return;
    const isChanged = (id) =>
      sheet.lineage(id).some((cell) => sheet.changes.get(cell.id)?.box || sheet.changes.get(cell.id)?.removed);
    for (const [id, group] of this.#groups) {
      const cell = sheet.cells.get(id);
      if (!cell) continue;
      const [from, to] = [sheet.bounds.get(id), sheet.box(id)];
      if (sheet.isRemoved(id) || sheet.changes.get(cell.layer)?.visible === false) group.setAttribute("class", "gone");
      else if (from !== to) {
        const [sx, sy] = [2, 3].map((side) => (from[side] ? to[side] / from[side] : 1));
        group.setAttribute("transform", `matrix(${sx} 0 0 ${sy} ${to[0] - from[0] * sx} ${to[1] - from[1] * sy})`);
      } else if (isChanged(cell.source) || isChanged(cell.target))
        group.setAttribute("class", "stale"); // only the host can route it
      else continue;
      this.#altered.push(group);
    }
  }
}

const handles = ([x, y, width, height]) =>
  Object.entries(HANDLES).map(([name, [across, down]]) => {
    const box = [x + across * width - HANDLE_PX / 2, y + down * height - HANDLE_PX / 2, HANDLE_PX, HANDLE_PX];
    return rectangle("handle", box, { rx: 2, "data-handle": name });
  });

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

function placeholder(task, viewport) {
  const bar = h("progress", { value: fractionOf(task), "aria-label": "Progress" });
  const note = h(
    "div",
    { class: "coming" },
    h("strong", {}, task.status.title),
    bar,
    h("small", {}, detailOf(task) || task.status.words),
  );
  const width = task.width ?? COMING_WIDTH;
  place(note, viewport.toScreen([...task.position, width, width * 0.6]));
  return note;
}
