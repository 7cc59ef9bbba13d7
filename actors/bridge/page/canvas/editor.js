// Selecting and editing on the stage, by pointer and by keyboard.

import { drag, h, shortcuts } from "../ui/dom.js";
import { place } from "../ui/viewport.js";
import * as commands from "./commands.js";
import { around } from "./space.js";

const SLOP_PX = 3;
const MIN_SIDE = 4;
const MIN_LABEL_PX = [160, 56];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A gesture keeps the sheet on which it began, so its edit is checked against what its author saw. */
export class Editor {
  selection = [];
  draft = null; // the edit that a drag would make if it ended now
  marquee = null;
  #board;
  #labelling = null;

  constructor(board) {
    this.#board = board;
    board.stage.addEventListener("pointerdown", (event) => this.#press(event));
    board.stage.addEventListener("dblclick", (event) => this.#doubleClick(event));
    const arrows = Object.entries(ARROWS).flatMap(([key, [x, y]]) => [
      [key, () => this.#nudge(x, y)],
      [`Shift+${key}`, () => this.#nudge(10 * x, 10 * y)],
      [`Alt+${key}`, () => this.#stretch(10 * x, 10 * y)],
    ]);
    this.keys = shortcuts({
      ...Object.fromEntries(arrows),
      n: () => this.#step(1),
      p: () => this.#step(-1),
      Enter: (event) => !event.target.closest("button") && this.editLabel(this.selection[0]),
      F2: () => this.editLabel(this.selection[0]),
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

  select(ids) {
    this.selection = ids;
    this.#board.announce(ids.length === 1 ? this.#sheet.labelOf(ids[0]) || "A shape" : `${ids.length} selected`);
    this.#board.redraw();
  }

  remove() {
    this.#make(commands.remove, this.#chosen("deletable"));
  }

  editLabel(id) {
    const sheet = this.#sheet;
    if (!sheet.allows(id, "editable") || this.#labelling) return;
    const before = sheet.labelOf(id);
    const field = h("textarea", { class: "label-editor", "aria-label": "Label" }, before);
    const finish = (keep) => {
      if (this.#labelling?.field !== field) return;
      this.#labelling = null;
      if (keep && field.value !== before) this.#board.commit(commands.label(sheet, id, field.value));
      if (document.activeElement === field) this.#board.stage.focus();
      field.remove();
    };
    // Switching to another window is not the end of the typing.
    field.addEventListener("blur", () => document.activeElement !== field && finish(true));
    field.addEventListener("keydown", (event) => {
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      event.preventDefault();
      finish(event.key === "Enter");
    });
    this.#labelling = { field, box: sheet.box(id) };
    this.#board.stage.append(field);
    this.placeLabel();
    field.focus({ preventScroll: true });
    field.select();
  }

  placeLabel() {
    if (!this.#labelling) return;
    const [x, y, width, height] = this.#board.viewport.toScreen(this.#labelling.box);
    const [across, down] = [
      Math.min(Math.max(width, MIN_LABEL_PX[0]), 480),
      Math.min(Math.max(height, MIN_LABEL_PX[1]), 160),
    ];
    place(this.#labelling.field, [x + (width - across) / 2, y + (height - down) / 2, across, down]);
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
    return { boxes: new Map(this.#chosen("movable").map((id) => [id, this.#sheet.box(id)])), edges: this.#chosenEdges() };
  }

  #nudge(dx, dy) {
    const movable = this.#movable();
    if (!movable.boxes.size) return false;
    this.#board.commit({ ...commands.move(this.#sheet, movable, dx, dy), continues: `move ${this.selection}` });
  }

  #stretch(dx, dy) {
    const [id] = this.#chosen("resizable");
    if (!id) return false;
    const box = this.#sheet.box(id);
    const stretched = dragged(box, dx ? "e" : "s", dx, dy, isPicture(this.#sheet.cells.get(id)));
    this.#board.commit({ ...commands.resize(this.#sheet, id, box, stretched), continues: `resize ${id}` });
  }

  #step(by) {
    const ids = [...this.#sheet.cells.keys()].filter((id) => this.#sheet.isEditable(id));
    const id = ids.at(Math.max(ids.indexOf(this.selection[0]) + by, -1) % ids.length);
    if (id === undefined) return;
    this.select([id]);
    this.#board.viewport.reveal(this.#sheet.box(id));
  }

  #hit(event) {
    const { viewport } = this.#board;
    const painted = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-cell]")?.dataset.cell;
    return this.#sheet.hit(viewport.toContent(event), viewport.scale, painted);
  }

  #doubleClick(event) {
    if (event.target.closest("textarea, .floating")) return;
    const id = this.#hit(event);
    if (id === undefined) this.#board.addShape(this.#board.viewport.toContent(event));
    else this.editLabel(id);
  }

  #press(down) {
    if (down.target.closest("textarea, .floating, .invitation button") || down.button === 2) return;
    const sheet = this.#sheet;
    if (down.button === 1 || !down.isPrimary) return this.#board.viewport.grab(down);
    const handle = down.target.dataset.handle;
    if (handle) return this.#resize(down, sheet, this.selection[0], handle);
    const hit = this.#hit(down);
    if (hit === undefined) {
      if (down.shiftKey) return this.#sweep(down, sheet);
      this.select([]);
      return this.#board.viewport.grab(down);
    }
    // A click takes the whole group. With the group selected, a second one takes the member.
    const line = sheet.lineage(hit);
    const selected = line.find((cell) => this.selection.includes(cell.id));
    const { id } = selected ?? line.findLast((cell) => cell.kind === "group") ?? line[0];
    if (down.shiftKey)
      return this.select(selected ? this.selection.filter((other) => other !== id) : [...this.selection, id]);
    if (!selected) this.select([id]);
    const movable = this.#movable();
    const onClick = () => selected && this.select([hit]);
    const onMove = (dx, dy) => (this.draft = movable.boxes.size ? commands.move(sheet, movable, dx, dy) : null);
    this.#follow(down, onMove, onClick);
  }

  #resize(down, sheet, id, handle) {
    const box = sheet.box(id);
    this.#follow(down, (dx, dy, event) => {
      const keepsShape = isPicture(sheet.cells.get(id)) !== event.shiftKey;
      this.draft = commands.resize(sheet, id, box, dragged(box, handle, dx, dy, keepsShape));
    });
  }

  #sweep(down, sheet) {
    const [[x, y], before] = [this.#board.viewport.toContent(down), this.selection];
    this.#follow(down, (dx, dy) => {
      this.marquee = around([
        [x, y, 0, 0],
        [x + dx, y + dy, 0, 0],
      ]);
      this.select([...new Set([...before, ...sheet.within(this.marquee)])]);
    });
  }

  #follow(down, onMove, onClick) {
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
      this.draft = this.marquee = null;
      if (completed && draft) this.#board.commit(draft);
      else if (completed && !moved) onClick?.();
      this.#board.redraw();
    });
  }
}

const isPicture = (cell) => cell.kind === "image" || cell.kind === "clip";

/** The box after one of its handles has been dragged. The opposite side stays. */
function dragged([x, y, width, height], handle, dx, dy, keepsShape) {
  const sign = (less, more) => handle.includes(more) - handle.includes(less);
  const [across, down] = [sign("w", "e"), sign("n", "s")];
  let [newWidth, newHeight] = [Math.max(MIN_SIDE, width + across * dx), Math.max(MIN_SIDE, height + down * dy)];
  if (keepsShape && width && height) {
    const scale = Math.max(across ? newWidth / width : 0, down ? newHeight / height : 0);
    [newWidth, newHeight] = [width * scale, height * scale];
  }
  return [across < 0 ? x + width - newWidth : x, down < 0 ? y + height - newHeight : y, newWidth, newHeight];
}
