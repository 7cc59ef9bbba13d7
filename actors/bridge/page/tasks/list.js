// A list of any length, of which only the rows in view exist.

import { post } from "../host/api.js";
import { clamp, h, inNextFrame, shortcuts } from "../ui/dom.js";
import { Row, heightOf } from "./row.js";
import { isOpen } from "./status.js";

const SPARE_PX = 200;
const PAGE_ROWS = 10;
const TASK_TYPE = "application/x-inkreel-task";
const GO_TO = ["reveal", "view", "download"];

export class TaskList {
  #tasks;
  #actions;
  #ids = [];
  #tops = [0]; // of each row, and then the end of the last
  #rows = new Map();
  #chosen = null;
  #content = h("div", { role: "list", "aria-label": "Tasks" });

  constructor(tasks, actions) {
    this.#tasks = tasks;
    this.#actions = actions;
    const redraw = inNextFrame(() => this.draw());
    this.element = h("div", { class: "task-list", onscroll: () => this.draw(), onkeydown: this.#keys }, this.#content);
    // The first click of two moves rows and changes their buttons, so the second would land on something else.
    this.element.addEventListener("click", (event) => event.detail > 1 && event.stopImmediatePropagation(), {
      capture: true,
    });
    new ResizeObserver(redraw).observe(this.element);
    this.#onRow("focusin", (row) => this.#choose(row.task.id));
    this.#onRow("click", (row, event) => event.target.closest("button") || row.act("reveal", "view"));
    this.#onRow("dragstart", (row, event) => event.dataTransfer.setData(TASK_TYPE, row.task.id));
    const isPlace = (row, event) => row.element.draggable && event.dataTransfer.types.includes(TASK_TYPE);
    this.#onRow("dragover", (row, event) => isPlace(row, event) && event.preventDefault());
    this.#onRow(
      "drop",
      (row, event) => isPlace(row, event) && this.#move(event.dataTransfer.getData(TASK_TYPE), row.task.id),
    );
  }

  arrange(tasks) {
    this.#ids = tasks.map((task) => task.id);
    this.#tops = [0];
    for (const task of tasks) this.#tops.push(this.#tops.at(-1) + heightOf(task));
    this.#content.style.height = `${this.#tops.at(-1)}px`;
  }

  draw() {
    const { scrollTop, clientHeight } = this.element;
    const last = this.#indexAt(scrollTop + clientHeight + SPARE_PX);
    const indexes = new Set();
    for (let index = this.#indexAt(scrollTop - SPARE_PX); index <= last; index++) indexes.add(index);
    // The chosen row stays, wherever it is, so that it keeps the focus.
    const chosen = Math.max(0, this.#ids.indexOf(this.#chosen));
    const leaving = new Set(this.#rows.keys());
    for (const index of indexes.add(chosen)) {
      const task = this.#tasks.byId.get(this.#ids[index]);
      if (!task) continue;
      leaving.delete(task.id);
      this.#drawRow(task, index, index === chosen);
    }
    for (const id of leaving) {
      this.#rows.get(id).element.remove();
      this.#rows.delete(id);
    }
  }

  focus(index = Math.max(0, this.#ids.indexOf(this.#chosen))) {
    this.#choose(this.#ids[clamp(index, 0, this.#ids.length - 1)]);
    this.#rows.get(this.#chosen)?.element.focus();
  }

  #choose(id) {
    this.#chosen = id;
    this.draw();
  }

  #drawRow(task, index, isChosen) {
    if (!this.#rows.has(task.id)) {
      this.#rows.set(task.id, new Row(task.id, this.#actions));
      this.#content.append(this.#rows.get(task.id).element);
    }
    const row = this.#rows.get(task.id);
    row.update(task);
    Object.assign(row.element.style, { top: `${this.#tops[index]}px`, height: `${heightOf(task)}px` });
    Object.assign(row.element, { ariaPosInSet: index + 1, ariaSetSize: this.#ids.length });
    // Tab stops at the chosen row and its buttons, and the arrows choose another.
    for (const stop of [row.element, ...row.element.querySelectorAll("button")]) stop.tabIndex = isChosen ? 0 : -1;
  }

  #indexAt(y) {
    let [low, high] = [0, this.#ids.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#tops[middle] <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #onRow(type, listener) {
    this.element.addEventListener(type, (event) => {
      const row = this.#rows.get(event.target.closest?.("[data-task]")?.dataset.task);
      if (row) listener(row, event);
    });
  }

  /** Puts a task where another is: before it when moving up, and after it when moving down. */
  async #move(id, otherId) {
    const [from, to] = [id, otherId].map((one) => this.#ids.indexOf(one));
    const queued = (index) =>
      [this.#tasks.byId.get(this.#ids[index])].find((task) => task && isOpen(task) && !task.abandon);
    if (from === to || !queued(from) || !queued(to)) return;
    const before = queued(to < from ? to : to + 1);
    this.#tasks.put(await post(`tasks/${id}/move`, before ? { place: "before", other: before.id } : { place: "last" }));
  }

  #step = (by) => () => this.focus(this.#ids.indexOf(this.#chosen) + by);
  #shift = (by) => () => this.#move(this.#chosen, this.#ids[this.#ids.indexOf(this.#chosen) + by]);
  #act =
    (...actions) =>
    (event) =>
      !event.repeat && !event.target.closest("button") && this.#rows.get(this.#chosen)?.act(...actions);

  #keys = shortcuts({
    ArrowDown: this.#step(1),
    ArrowUp: this.#step(-1),
    PageDown: this.#step(PAGE_ROWS),
    PageUp: this.#step(-PAGE_ROWS),
    Home: this.#step(-Infinity),
    End: this.#step(Infinity),
    "Alt+ArrowDown": this.#shift(1),
    "Alt+ArrowUp": this.#shift(-1),
    Enter: this.#act(...GO_TO),
    " ": this.#act("pause", "resume"),
    Delete: this.#act("cancel", "abandon", "dismiss"),
  });
}
