// The task panel: its filters, and the list that they leave.

import { UNREACHABLE, post } from "../host/api.js";
import { h, icon, iconButton, inNextFrame, relabel, select, withCommands } from "../ui/dom.js";
import { complain, explain } from "../ui/notices.js";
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
const ROOMY = matchMedia("(width >= 1000px)"); // for the panel beside a view. Otherwise it covers the view.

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
  #noContact = h("p", { class: "no-contact", hidden: true }, withCommands(explain(UNREACHABLE)));
  #empty = h("p", { class: "empty-list" });
  #isWanted = null; // once the user has opened or closed it
  #isExpected = false; // by the view on show, also while there are no tasks
  #tally = h("small");
  opener = h(
    "button",
    { type: "button", class: "plain panel-opener", "aria-label": "Tasks", onclick: () => this.setOpen(!this.isOpen) },
    icon("tasks"),
    h("span", {}, "Tasks"),
    this.#tally,
  );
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
    tasks.addEventListener("connection", () => this.#followConnection());
    ROOMY.addEventListener("change", () => this.setOpen(null));
    this.setOpen(null);
    this.#redraw();
  }

  get isOpen() {
    return !this.element.hidden;
  }

  /** With null it is open if there is room, and something to tell. */
  setOpen(isWanted) {
    this.#isWanted = isWanted;
    const hasNews = this.#tasks.byId.size > 0 || !this.#tasks.connected;
    this.opener.ariaPressed = isWanted ?? (ROOMY.matches && (this.#isExpected || hasNews));
    this.element.hidden = this.opener.ariaPressed !== "true";
  }

  /** Makes way for a view that it would cover. */
  followView({ isExpected }) {
    this.#isExpected = isExpected;
    this.setOpen(ROOMY.matches ? this.#isWanted : null);
  }

  /** While the panel is closed, a toast says how to start the host. */
  #followConnection() {
    const isJustLost = this.#noContact.hidden && !this.#tasks.connected;
    this.#noContact.hidden = this.#tasks.connected;
    if (!this.isOpen) this.setOpen(this.#isWanted);
    if (isJustLost && !this.isOpen) complain(UNREACHABLE);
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
    if (!this.isOpen) this.setOpen(this.#isWanted);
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
    const unfiltered = { ...counts };
    const shown = [];
    for (const task of this.#tasks.byId.values()) {
      unfiltered[task.status.group]++;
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
    const pressing = unfiltered.active + unfiltered.attention;
    this.#tally.textContent = pressing ? number(pressing) : "";
    this.#tally.classList.toggle("attention", unfiltered.attention > 0);
    this.#empty.hidden = shown.length > 0;
    this.#empty.textContent = this.#tasks.byId.size ? "No task matches." : "Tasks go on when this tab is closed.";
  }
}
