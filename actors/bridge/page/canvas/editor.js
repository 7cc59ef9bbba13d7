// Selecting and editing on the stage, by pointer and by keyboard.

import { drag, shortcuts } from "../ui/dom.js";
import { Arrows } from "./arrows.js";
import * as commands from "./commands.js";
import { dragged } from "./handles.js";
import { Labels } from "./labels.js";
import { stepped } from "./sheet.js";
import { around, turned } from "./space.js";

const SLOP_PX = 3;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A gesture keeps the sheet on which it began, so its edit is checked against what its author saw. */
export class Editor {
  selection = [];
  draft = null; // the edit that a drag would make if it ended now
  marquee = null;
  #board;
  #shortcuts;
  #wasOnArrow = false; // whether the last press began or ended an arrow, and so is no half of a double click

  constructor(board) {
    this.#board = board;
    this.labels = new Labels(board);
    this.arrows = new Arrows(board, this);
    board.stage.addEventListener("pointerdown", (event) => this.#press(event));
    board.stage.addEventListener("dblclick", (event) => this.#doubleClick(event));
    const arrowKeys = Object.entries(DIRECTIONS).flatMap(([key, [x, y]]) => [
      [key, () => this.#nudge(x, y)],
      [`Shift+${key}`, () => this.#nudge(10 * x, 10 * y)],
      [`Alt+${key}`, () => this.#stretch(10 * x, 10 * y)],
    ]);
    this.#shortcuts = shortcuts({
      ...Object.fromEntries(arrowKeys),
      a: () => this.arrows.begin("target"),
      "Shift+a": () => this.arrows.begin("source"),
      n: () => this.#step(1),
      p: () => this.#step(-1),
      Enter: (event) => !event.target.closest("button") && this.labels.edit(this.selection[0]),
      F2: () => this.labels.edit(this.selection[0]),
      Delete: () => this.remove(),
      Backspace: () => this.remove(),
      Escape: () => (this.select([]), false),
      "Mod+a": () => this.select(this.#sheet.within([-1e9, -1e9, 2e9, 2e9])),
      "Mod+d": () => this.#make(commands.duplicate, [...this.#chosen("movable"), ...this.#chosenEdges()]),
    });
  }

  get #sheet() {
    return this.#board.sheet;
  }

  keys(event) {
    if (this.arrows.isAiming) this.arrows.keys(event);
    else this.#shortcuts(event);
  }

  select(ids) {
    this.selection = ids;
    this.#board.announce(ids.length === 1 ? this.#sheet.labelOf(ids[0]) || "A shape" : `${ids.length} selected`);
    this.#board.redraw();
  }

  remove() {
    this.#make(commands.remove, this.#chosen("deletable"));
  }

  moveTo(layer) {
    const ids = [...this.#chosen("movable"), ...this.#chosenEdges()];
    this.#make((sheet) => commands.moveToLayer(sheet, ids, layer), ids);
  }

  /** The cell whose paint lies under a pointer. */
  paintedAt({ clientX, clientY }) {
    return document.elementFromPoint(clientX, clientY)?.closest("[data-cell]")?.dataset.cell;
  }

  #chosen(ability) {
    return this.#sheet.outermost(this.selection).filter((id) => this.#sheet.allows(id, ability));
  }

  #make(command, ids) {
    if (ids.length) this.#board.commit(command(this.#sheet, ids));
  }

  #chosenEdges() {
    const sheet = this.#sheet;
    const isFree = (id) => sheet.isEditable(id) && !sheet.forbids(id, "movable");
    return sheet.outermost(this.selection).filter((id) => sheet.routes.has(id) && isFree(id));
  }

  #movable() {
    return {
      boxes: new Map(this.#chosen("movable").map((id) => [id, this.#sheet.box(id)])),
      edges: this.#chosenEdges(),
    };
  }

  #nudge(dx, dy) {
    const movable = this.#movable();
    if (!movable.boxes.size) return false;
    this.#board.commit({ ...commands.move(this.#sheet, movable, dx, dy), continues: `move ${this.selection}` });
  }

  #stretch(dx, dy) {
    const [id] = this.#chosen("resizable");
    if (!id) return false;
    const sheet = this.#sheet;
    const stretched = dragged(sheet.box(id), sheet.turnOf(id), dx ? "e" : "s", [dx, dy], sheet.isPicture(id));
    this.#board.commit({ ...commands.resize(sheet, id, stretched), continues: `resize ${id}` });
  }

  #step(by) {
    const ids = [...this.#sheet.cells.keys()].filter((id) => this.#sheet.isEditable(id));
    const id = stepped(ids, this.selection[0], by);
    if (id === undefined) return;
    this.select([id]);
    this.#board.viewport.reveal(this.#sheet.box(id));
  }

  #hit(event) {
    const { viewport } = this.#board;
    return this.#sheet.hit(viewport.toContent(event), viewport.scale, this.paintedAt(event));
  }

  #doubleClick(event) {
    if (event.target.closest("textarea, .floating") || this.#wasOnArrow) return;
    const id = this.#hit(event);
    if (id === undefined) this.#board.addShape(this.#board.viewport.toContent(event));
    else this.labels.edit(id);
  }

  #press(down) {
    if (down.target.closest("textarea, .floating, .invitation button") || down.button === 2) return;
    const sheet = this.#sheet;
    if (down.button === 1 || !down.isPrimary) return this.#board.viewport.grab(down);
    const { handle, end } = down.target.dataset;
    this.#wasOnArrow = this.arrows.isAiming || Boolean(end);
    if (this.arrows.isAiming) return this.arrows.endAt(down);
    if (end) return this.arrows.drag(down, end);
    if (handle) return this.#resize(down, sheet, this.selection[0], handle);
    const hit = this.#hit(down);
    if (hit === undefined) {
      if (down.shiftKey) return this.#sweep(down, sheet);
      this.select([]);
      return this.#board.viewport.grab(down);
    }
    // A click takes the whole group, class or table. With that selected, a second one takes the member.
    // A shape in a selected lane is taken by itself, unless the lane is part of a larger selection.
    const [line, whole] = [sheet.lineage(hit), sheet.wholeOf(hit)];
    const reach = this.selection.length > 1 ? line.length : line.findIndex((cell) => cell.id === whole) + 1;
    const selected = line.slice(0, reach).find((cell) => this.selection.includes(cell.id));
    const id = selected?.id ?? whole;
    if (down.shiftKey)
      return this.select(selected ? this.selection.filter((other) => other !== id) : [...this.selection, id]);
    if (!selected) this.select([id]);
    const movable = this.#movable();
    const onClick = () => selected && this.select([hit]);
    const onMove = (dx, dy) => (this.draft = movable.boxes.size ? commands.move(sheet, movable, dx, dy) : null);
    this.follow(down, onMove, onClick);
  }

  #resize(down, sheet, id, handle) {
    const [box, degrees] = [sheet.box(id), sheet.turnOf(id)];
    this.follow(down, (dx, dy, event) => {
      const keepsShape = sheet.isPicture(id) !== event.shiftKey;
      const distance = turned([dx, dy], -degrees).map(Math.round);
      this.draft = commands.resize(sheet, id, dragged(box, degrees, handle, distance, keepsShape));
    });
  }

  #sweep(down, sheet) {
    const [[x, y], before] = [this.#board.viewport.toContent(down), this.selection];
    this.follow(down, (dx, dy) => {
      this.marquee = around([
        [x, y, 0, 0],
        [x + dx, y + dy, 0, 0],
      ]);
      this.select([...new Set([...before, ...sheet.within(this.marquee)])]);
    });
  }

  /** Follows a drag, and commits the `draft` that it leaves. */
  follow(down, onMove, onClick) {
    const { viewport, stage } = this.#board;
    const [x0, y0] = viewport.toContent(down);
    let moved = false;
    const move = (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP_PX;
      if (!moved) return;
      const [x, y] = viewport.toContent(event);
      onMove(Math.round(x - x0), Math.round(y - y0), event);
      this.#board.redraw();
    };
    drag(stage, down, move, (completed) => {
      const { draft } = this;
      this.draft = this.marquee = this.arrows.target = null;
      if (completed && draft) this.#board.commit(draft);
      else if (completed && !moved) onClick?.();
      this.#board.redraw();
    });
  }
}
