// The result view: one task's drawing or stills, or else what has become of the task.

import { detailOf, fractionOf, isOpen } from "../tasks/status.js";
import { button, h, icon, refill } from "../ui/dom.js";
import { explain } from "../ui/notices.js";
import { StillsResult } from "./stills.js";
import { TracedResult } from "./traced.js";

const OFFERED = ["resume", "retry", "cancel"]; // of a task's actions, while it has nothing to show

export class Result {
  taskId = null;
  #tasks;
  #actions;
  #viewers;
  #viewer = null;
  #loaded = ""; // the task and generation on show
  #problem = null; // why it could not be loaded
  #isShown = false;
  #shouldPlay = false;
  #state = h("p");
  #heading = h("h2");
  #bar = h("progress", { "aria-label": "Progress" });
  #buttons = h("div", { class: "row" });
  #invitation = h("div", { class: "invitation" }, icon("video"), this.#heading, this.#state, this.#bar, this.#buttons);
  element = h("section", { class: "view result empty", tabindex: -1, "aria-label": "Result" }, this.#invitation);

  constructor(page) {
    const { tasks, actions } = page;
    this.#actions = actions;
    this.#tasks = tasks;
    this.#viewers = { traced: new TracedResult(page), stills: new StillsResult(page) };
    tasks.addEventListener("task", ({ detail }) => detail.id === this.taskId && this.#update());
    tasks.addEventListener("removal", ({ detail }) => detail === this.taskId && this.#update());
    tasks.addEventListener("connection", () => tasks.connected && this.#update()); // a load may have failed
    this.#update();
  }

  keys = (event) => this.#viewer?.keys(event);

  /** The task that is open, or else the newest that can be. */
  get usualTaskId() {
    const viewable = [...this.#tasks.byId.values()].filter((task) => task.status.actions.includes("view"));
    return this.taskId ?? viewable.sort((one, other) => other.submitted_at - one.submitted_at)[0]?.id;
  }

  setShown(isShown) {
    this.#isShown = isShown;
    this.#viewer?.setShown(isShown);
  }

  open(taskId) {
    if (taskId !== this.taskId) this.#shouldPlay = false;
    this.taskId = taskId;
    return this.#update();
  }

  /** As soon as there is something to play. */
  play() {
    this.#shouldPlay = true;
  }

  async #update() {
    const task = this.#tasks.byId.get(this.taskId);
    const viewer = this.#viewerOf(task);
    const wanted = viewer ? `${task.id}/${task.generation}` : "";
    if (viewer && wanted === this.#loaded) return viewer.update(task);
    this.#loaded = wanted;
    this.#problem = null;
    this.#mount(viewer, task);
    if (!viewer) return;
    const isCurrent = () => this.#loaded === wanted;
    try {
      await viewer.load(task, isCurrent);
    } catch (problem) {
      if (!isCurrent()) return;
      [this.#loaded, this.#problem] = ["", problem];
      return this.#mount(null, task);
    }
    if (isCurrent() && this.#shouldPlay && this.#isShown) viewer.player.toggle();
    this.#shouldPlay = false;
  }

  #viewerOf(task) {
    if (task?.has_drawing) return this.#viewers.traced;
    return task?.kind === "frames" && task.execution === "generated" ? this.#viewers.stills : null;
  }

  #mount(viewer, task) {
    this.#viewer?.clear();
    if (viewer !== this.#viewer) this.element.replaceChildren(...(viewer?.elements ?? [this.#invitation]));
    this.#viewer = viewer;
    viewer?.setShown(this.#isShown);
    this.element.classList.toggle("empty", !viewer);
    this.#heading.textContent = task?.status.title ?? "No result is open";
    this.#state.textContent = this.#wordsFor(task);
    this.#bar.hidden = !task || !isOpen(task);
    this.#bar.value = (task && fractionOf(task)) ?? 0;
    this.#offer(task);
  }

  /** The buttons stay while only the progress changes, or a click could land between two of them. */
  #offer(task) {
    const offered = OFFERED.filter((name) => task?.status.actions.includes(name));
    if (String(offered) === this.#buttons.dataset.offered) return;
    this.#buttons.dataset.offered = offered;
    const buttonFor = (name) => {
      const [, label, run] = this.#actions[name];
      return button(label, (event) => event.detail < 2 && run(this.#tasks.byId.get(this.taskId)));
    };
    refill(this.#buttons, offered.map(buttonFor));
  }

  #wordsFor(task) {
    const isGone = this.taskId && this.#tasks.isListed;
    if (!task)
      return `${isGone ? "That task is not on the host, or no longer. " : ""}Choose a finished task to see it here.`;
    const problem = this.#problem ?? task.status.problem;
    return problem ? explain(problem) : `${task.status.words}. ${detailOf(task)}`;
  }
}
