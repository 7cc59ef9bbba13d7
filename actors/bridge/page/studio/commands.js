// What the studio's Download button and its menu do. The files stay in the studio, whatever the host answers.

import { checkSettings } from "../settings/form.js";
import { saveWhenMade } from "../tasks/downloads.js";
import { complain, toast } from "../ui/notices.js";
import { count } from "../ui/words.js";
import { canvasOrder, fileOrder, playOrder, sendBatch, stillsOrder } from "./jobs.js";

export class Commands {
  #page;
  #studio;
  #isChecking = false;

  constructor(page, studio) {
    this.#page = page;
    this.#studio = studio;
  }

  /** The files that the host can read, as far as is known. */
  get sources() {
    return this.#studio.shelf.sources.filter((source) => !source.problem);
  }

  more() {
    const { sources } = this;
    const { shelf } = this.#studio;
    const { chosen } = shelf;
    return [
      sources.length > 1 && !chosen.problem && ["Download only this file", () => this.download([chosen])],
      sources.length > 0 && ["Trace", () => this.#trace(sources), "keep it under Tasks"],
      sources.length > 0 && ["Add to the canvas", () => this.#addToCanvas("picture")],
      sources.length > 0 && ["Add to the canvas as shapes", () => this.#addToCanvas("shapes"), "to restyle"],
      chosen.isClip && ["Extract stills", () => this.#extractStills(chosen), "PNG"],
      ["Clear the studio", () => shelf.remove(shelf.sources)],
    ];
  }

  async download(sources) {
    const { form, shelf, sidebar } = this.#studio;
    const unreadable = sources ? [] : shelf.sources.filter((source) => source.problem);
    sources ??= this.sources;
    const accepted = await this.#order(sources, fileOrder);
    if (!accepted.length) return;
    if (unreadable.length)
      toast(`Left out, as it can't be read: ${unreadable.map(({ name }) => name).join(", ")}`, { lasting: true });
    try {
      await saveWhenMade(this.#page.tasks, accepted, (text) => (sidebar.progress = text));
    } catch (problem) {
      if (sources.length === 1 && sources[0] === shelf.chosen) form.blame(problem);
      throw problem;
    }
  }

  async play(source) {
    const [task] = await this.#order([source], playOrder);
    if (task && this.#studio.isShown) this.#page.view(task, { play: true });
  }

  async #trace(sources) {
    const tasks = await this.#order(sources, fileOrder);
    if (tasks.length > 1) toast(`${count(tasks.length, "file")} are under Tasks.`);
    else if (tasks.length && this.#studio.isShown) this.#page.view(tasks[0]);
  }

  async #addToCanvas(form) {
    const { sources } = this;
    const unplaced = (source, shared) => canvasOrder(source, shared, { as: form });
    const placed = (source, shared) => canvasOrder(source, shared, { ...this.#page.board.target(), as: form });
    if (!(await this.#areValid(sources, unplaced))) return;
    this.#page.show("canvas"); // first, because a free place is looked for in its view
    await this.#send(sources, placed);
  }

  async #extractStills(source) {
    const [task] = await this.#order([source], stillsOrder);
    if (task && this.#studio.isShown) this.#page.view(task);
  }

  /** Resolves to the tasks, which are none if a setting has a fault. */
  async #order(sources, orderOf) {
    return sources.length && (await this.#areValid(sources, orderOf)) ? this.#send(sources, orderOf) : [];
  }

  /** Without the host this waits, and further clicks meanwhile order nothing more. */
  async #areValid(sources, orderOf) {
    if (this.#isChecking) return false;
    const { sidebar } = this.#studio;
    this.#isChecking = true;
    if (!this.#page.tasks.connected) sidebar.progress = "Waiting for the host…";
    return this.#check(sources, orderOf).finally(() => {
      this.#isChecking = false;
      sidebar.progress = "";
    });
  }

  /** Goes to the first file and field with a fault. */
  async #check(sources, orderOf) {
    const { form, shelf, sidebar } = this.#studio;
    const chosenFirst = sources.toSorted((one, other) => (other === shelf.chosen) - (one === shelf.chosen));
    const checked = new Set();
    for (const source of chosenFirst) {
      const { settings } = orderOf(source, form.forAll);
      if (checked.has(JSON.stringify(settings))) continue;
      checked.add(JSON.stringify(settings));
      const { problems } = await checkSettings(settings);
      if (!problems.length) continue;
      shelf.choose(source);
      const field = problems.map((problem) => form.blame(problem)).find(Boolean);
      if (!field) throw problems[0];
      sidebar.reveal(field);
      return false;
    }
    // A value can be well formed and still not suit the file, such as a colour that it lacks.
    const refused = sources.includes(shelf.chosen) && this.#studio.markRefusal();
    if (!refused || !(refused.setting.name in orderOf(shelf.chosen, form.forAll).settings)) return true;
    sidebar.reveal(refused);
    return false;
  }

  async #send(sources, orderOf) {
    const { form, sidebar } = this.#studio;
    const shared = form.forAll;
    sidebar.progress = "Sending…";
    const sending = sendBatch(this.#page, sources, (source) => orderOf(source, shared));
    const { accepted, refusal } = await sending.finally(() => (sidebar.progress = ""));
    if (refusal) complain(refusal);
    return accepted;
  }
}
