// One task in the panel.

import { h, icon, iconButton, refill } from "../ui/dom.js";
import { detailOf, factsOf, fractionOf, isOpen, remarkOf } from "./status.js";
import { showThumbnail } from "./thumbnails.js";

const ICON_OF_SORT = { export: "download" };

export const heightOf = (task) => (task.status.problem ? 146 : task.notes?.length ? 128 : 78);

export class Row {
  #shape = "";
  #thumbnail = h("div", { class: "thumbnail" });
  #title = h("strong");
  #badge = h("span", { class: "badge" });
  #detail = h("span", { class: "detail" });
  #facts = h("span", { class: "detail facts" });
  #bar = h("progress", { "aria-label": "Progress" });
  #problem = h("p", { class: "problem" });
  #buttons = h("div", { class: "actions" });

  constructor(id, actions) {
    this.actions = actions;
    const text = h("div", { class: "text" }, this.#title, h("div", {}, this.#badge, this.#detail), this.#facts);
    const parts = [this.#thumbnail, text, this.#buttons, this.#problem, this.#bar];
    this.element = h("div", { class: "task", role: "listitem", "data-task": id, tabindex: -1 }, parts);
  }

  update(task) {
    if (task === this.task) return;
    this.task = task;
    const { name, words, title, sort } = task.status;
    this.#title.textContent = title;
    this.#title.title = task.label;
    this.#detail.textContent = this.#detail.title = detailOf(task);
    this.#problem.textContent = this.#problem.title = remarkOf(task);
    this.#facts.textContent = factsOf(task);
    const fraction = fractionOf(task);
    this.#bar.hidden = !isOpen(task) || (name === "queued" && !fraction);
    if (fraction === null && name !== "paused" && name !== "unknown") this.#bar.removeAttribute("value");
    else this.#bar.value = fraction ?? 0;
    // The buttons stay while only the progress changes, or a click could land between two of them.
    const shape = `${name} ${sort} ${task.status.actions}`;
    if (shape === this.#shape) return;
    this.#shape = shape;
    this.#badge.textContent = words;
    Object.assign(this.element.dataset, { status: name, group: task.status.group });
    this.element.draggable = isOpen(task) && !task.abandon;
    this.#thumbnail.replaceChildren(icon(ICON_OF_SORT[sort] ?? sort));
    if (task.has_drawing && sort !== "export" && name !== "discarded") showThumbnail(this.#thumbnail, task);
    const hadFocus = this.#buttons.contains(document.activeElement);
    refill(
      this.#buttons,
      task.status.actions.map((action) => this.#button(action)),
    );
    if (hadFocus && !this.#buttons.contains(document.activeElement)) this.element.focus({ preventScroll: true });
  }

  /** Does the first of these that the task offers. */
  act(...wanted) {
    const action = wanted.find((name) => this.task.status.actions.includes(name));
    return action && this.actions[action][2](this.task);
  }

  #button(action) {
    const [name, label] = this.actions[action];
    return iconButton(name, label, () => this.act(action), { "data-key": action });
  }
}
