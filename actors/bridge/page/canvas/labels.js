// Editing what a cell says: its label in place, or the properties that its label shows.

import { field, h } from "../ui/dom.js";
import { dialog } from "../ui/notices.js";
import { place } from "../ui/viewport.js";
import * as commands from "./commands.js";

const MIN_FIELD_PX = [160, 56];
const MAX_FIELD_PX = [480, 160];

const isPlainEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;

/** Each edit keeps the sheet on which the typing began, so that it is checked against what its author saw. */
export class Labels {
  #board;
  #open = null;

  constructor(board) {
    this.#board = board;
    addEventListener("pagehide", () => this.#open?.finish(true)); // the edit is kept, and sent on the next visit
  }

  edit(id) {
    const { sheet } = this.#board;
    if (!sheet.allows(id, "editable") || this.#open) return;
    if (sheet.cells.get(id).template) this.#editProperties(sheet, id);
    else this.#editInPlace(sheet, id);
  }

  /** Keeps the field over its cell. */
  place() {
    if (!this.#open) return;
    const [x, y, ...size] = this.#board.viewport.toScreen(this.#open.box);
    const [across, down] = size.map((side, axis) => Math.min(Math.max(side, MIN_FIELD_PX[axis]), MAX_FIELD_PX[axis]));
    place(this.#open.input, [x + (size[0] - across) / 2, y + (size[1] - down) / 2, across, down]);
  }

  #editInPlace(sheet, id) {
    const before = sheet.labelOf(id);
    const input = h("textarea", { class: "label-editor", "aria-label": "Label" }, before);
    const finish = (keep) => {
      if (this.#open?.input !== input) return;
      this.#open = null;
      if (keep && input.value !== before) this.#board.commit(commands.label(sheet, id, input.value));
      if (document.activeElement === input) this.#board.stage.focus();
      input.remove();
    };
    // Switching to another window is not the end of the typing.
    input.addEventListener("blur", () => document.activeElement !== input && finish(true));
    input.addEventListener("keydown", (event) => {
      if (!isPlainEnter(event) && (event.key !== "Escape" || event.isComposing)) return;
      event.preventDefault();
      finish(event.key === "Enter");
    });
    this.#open = { input, finish, box: sheet.box(id) };
    this.#board.stage.append(input);
    this.place();
    input.focus({ preventScroll: true });
    input.select();
  }

  #editProperties(sheet, id) {
    const onkeydown = (event) => {
      if (!isPlainEnter(event)) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    };
    const inputs = Object.entries(sheet.placeholdersOf(id)).map(([name, value]) => {
      const rows = value.length > 40 || value.includes("\n") ? 3 : 1;
      return [name, h("textarea", { rows, onkeydown }, value)];
    });
    const content = h(
      "div",
      { class: "properties" },
      inputs.map(([name, input]) => field(name, input)),
    );
    const changed = () => inputs.filter(([, input]) => input.value !== input.defaultValue);
    const box = dialog("Edit the label's properties", content, "Save", () => {
      const properties = Object.fromEntries(changed().map(([name, input]) => [name, input.value]));
      if (changed().length) this.#board.commit(commands.setProperties(sheet, id, properties));
    });
    const askFirst = (event) => changed().length && event.preventDefault();
    addEventListener("beforeunload", askFirst);
    box.addEventListener("close", () => removeEventListener("beforeunload", askFirst));
    inputs[0][1].select();
  }
}
