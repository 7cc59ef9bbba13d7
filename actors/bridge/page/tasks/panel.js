// The task panel: its filters, and the list that they leave.

import { post } from "../host/api.js";
import { h, iconButton, inNextFrame, relabel, select } from "../ui/dom.js";
import { explain } from "../ui/notices.js";
import { folded, number } from "../ui/words.js";
import { TaskList } from "./list.js";
import { isOpen, textOf } from "./status.js";

const GROUPS = { "": "All", active: "Active", attention: "Needs you", done: "Done" };
const SORTS = {
  "": "Every kind",
  image: "Images",
  video: "Video",
  stills: "Stills",
  export: "Exports",
  other: "Other",
};
const NO_CONTACT = { message: "The host can't be reached.", remedy: "If it has stopped, run `ops start`." };

/** What is under way comes first, in the order in which it will run. Then the newest. */
function inOrder(one, other) {
  if (isOpen(one) !== isOpen(other)) return isOpen(one) ? -1 : 1;
  return isOpen(one) ? one.rank - other.rank || 0 : other.submitted_at - one.submitted_at;
}

export class Panel {
  #tasks;
  #group = "";
  #arrangement = -1;
  #chips = Object.entries(GROUPS).map(([group, label]) =>
    h("button", { type: "button", value: group, onclick: () => this.#filter(group) }, label, h("small")),
  );
  #sort = select({ "aria-label": "Kind", onchange: () => this.#filter() }, SORTS);
  #queue = iconButton("pause", "Pause the queue", () => post(this.#tasks.queuePaused ? "queue/resume" : "queue/pause"));
  #held = h("span", { class: "badge held", hidden: true }, "Queue paused");
  #noContact = h("p", { class: "no-contact", hidden: true }, explain(NO_CONTACT));
  #empty = h("p", { class: "empty-list" });
  search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search tasks",
    oninput: () => this.#filter(),
  });

  constructor(tasks, actions) {
    this.#tasks = tasks;
    this.list = new TaskList(tasks, actions);
    this.element = h("aside", { class: "panel", "aria-label": "Task panel" }, [
      h("header", {}, h("h2", {}, "Tasks"), this.#held, this.#queue),
      h("div", { class: "segments", role: "group", "aria-label": "State" }, this.#chips),
      h("div", { class: "filters" }, this.search, this.#sort),
      this.#noContact,
      this.#empty,
      this.list.element,
    ]);
    tasks.addEventListener("change", this.#redraw);
    tasks.addEventListener("connection", () => (this.#noContact.hidden = tasks.connected));
    this.#redraw();
  }

  #filter(group = this.#group) {
    this.#group = group;
    this.#arrangement = -1;
    this.list.element.scrollTop = 0;
    this.#redraw();
  }

  #redraw = inNextFrame(() => {
    const { arrangement, queuePaused } = this.#tasks;
    if (arrangement !== this.#arrangement) this.#arrange();
    this.#arrangement = arrangement;
    if (this.#held.hidden === queuePaused) {
      this.#held.hidden = !queuePaused;
      relabel(this.#queue, ...(queuePaused ? ["play", "Resume the queue"] : ["pause", "Pause the queue"]));
    }
    this.list.draw();
  });

  #arrange() {
    const [sort, text] = [this.#sort.value, folded(this.search.value.trim())];
    const counts = { "": 0, active: 0, attention: 0, done: 0 };
    const shown = [];
    for (const task of this.#tasks.byId.values()) {
      if (sort && task.status.sort !== sort) continue;
      if (text && text !== task.id && !folded(textOf(task)).includes(text)) continue;
      counts[""]++;
      counts[task.status.group]++;
      if (!this.#group || task.status.group === this.#group) shown.push(task);
    }
    this.list.arrange(shown.sort(inOrder));
    for (const chip of this.#chips) {
      chip.ariaPressed = chip.value === this.#group;
      chip.lastChild.textContent = counts[chip.value] ? number(counts[chip.value]) : "";
    }
    this.#empty.hidden = shown.length > 0;
    this.#empty.textContent = this.#tasks.byId.size ? "No task matches." : "Tasks go on when this tab is closed.";
  }
}
