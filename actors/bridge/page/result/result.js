// One task's result: compared, played, replayed and taken away.

import { get, post, request } from "../host/api.js";
import { detailOf } from "../tasks/status.js";
import { Compare, imageOf } from "../ui/compare.js";
import { button, h, icon, shortcuts } from "../ui/dom.js";
import { explain, menu, toast } from "../ui/notices.js";
import { count, size } from "../ui/words.js";
import { downloadFrame, downloadMenu } from "./downloads.js";
import { Frames } from "./frames.js";
import { Player } from "./player.js";

const SWATCHES = 12;

/** A click copies its code, for "Recolour" among the export's options. */
function swatch({ color, share }) {
  const title = `${color}, ${(100 * share).toFixed(1)}%`;
  const onclick = () => navigator.clipboard.writeText(color).then(() => toast(`Copied ${color}.`));
  const made = h("button", { type: "button", class: "swatch", title, "aria-label": title, onclick });
  made.style.background = color;
  return made;
}

export class Result {
  taskId = null;
  #page;
  #loaded = ""; // the task and generation on show
  #reel = null;
  #compare = new Compare();
  #grab = button("Grab this frame", (event) => this.#offerFrame(event.currentTarget), { icon: "grab" });
  #player = new Player(this.#compare, this.#grab);
  #title = h("h2");
  #figures = h("output", { class: "figures" });
  #state = h("p");
  #heading = h("h2");

  constructor(page) {
    this.#page = page;
    const toolbar = h("div", { class: "toolbar" }, [
      this.#title,
      button("Draw on", () => this.#drawOn(), { icon: "pen", class: "plain", title: "Replay it stroke by stroke" }),
      button("Adjust", () => this.#adjust(), { icon: "adjust", class: "plain" }),
      button("Add to canvas", () => page.actions.apply[2](this.#task), { icon: "apply" }),
      button("Download", (event) => downloadMenu(event.currentTarget, page.tasks, this.#task), {
        icon: "download",
        class: "primary",
      }),
    ]);
    this.element = h("section", { class: "view result empty", "aria-label": "Result" }, [
      h("div", { class: "workbench" }, toolbar, this.#compare.element, this.#player.element, this.#figures),
      h("div", { class: "invitation" }, icon("video"), this.#heading, this.#state),
    ]);
    page.tasks.addEventListener("task", ({ detail }) => detail.id === this.taskId && this.#update());
    page.tasks.addEventListener("removal", ({ detail }) => detail === this.taskId && this.#update());
    page.tasks.addEventListener("connection", () => page.tasks.connected && this.#update()); // a load may have failed
    this.#update();
  }

  #shortcuts = shortcuts({
    " ": (event) => !event.target.closest("button") && this.#player.toggle(),
    ",": () => this.#player.seek(this.#player.index - 1),
    ".": () => this.#player.seek(this.#player.index + 1),
    m: () => this.#player.toggleSound(),
  });

  keys = (event) => {
    this.#shortcuts(event);
    if (event.target.type !== "range") this.#compare.viewport.keys(event);
  };

  get #task() {
    return this.#page.tasks.byId.get(this.taskId);
  }

  setShown(isShown) {
    if (!isShown) this.#player.pause();
  }

  open(taskId) {
    this.taskId = taskId;
    return this.#update();
  }

  async #update() {
    const task = this.#task;
    this.element.classList.toggle("empty", !task?.has_drawing);
    this.#title.textContent = this.#heading.textContent = task?.status.title ?? "No result is open";
    const isGone = this.taskId && this.#page.tasks.isListed;
    const { words, problem } = task?.status ?? {};
    this.#state.textContent = !task
      ? `${isGone ? "That task is not on the host, or no longer. " : ""}Choose a finished task to see it here.`
      : problem
        ? explain(problem)
        : `${words}. ${detailOf(task)}`;
    const wanted = task?.has_drawing ? `${task.id}/${task.generation}` : "";
    if (wanted === this.#loaded) return;
    this.#loaded = wanted;
    this.#player.load(null);
    this.#compare.clear();
    this.#figures.textContent = "";
    if (wanted) await this.#load(task, () => this.#loaded === wanted);
  }

  async #load(task, isCurrent) {
    const reel = await get(`tasks/${task.id}/reel`).catch((problem) => {
      if (isCurrent()) this.#loaded = "";
      throw problem;
    });
    if (!isCurrent()) return;
    this.#reel = reel;
    this.#compare.resize(reel.width, reel.height);
    this.#player.load(new Frames(task.id, reel));
    const isClip = reel.times.length > 1;
    const facts = [`${reel.width} × ${reel.height}`, isClip && count(reel.times.length, "frame")].filter(Boolean);
    this.#figures.textContent = facts.join(" · ");
    const measured = await get(`tasks/${task.id}/fidelity`).catch(() => null); // not without an original
    if (!measured || !isCurrent()) return;
    const each = isClip ? " a frame" : "";
    facts.push(count(measured.nodes, "node") + each, size(measured.size_bytes) + each);
    facts.push(`PSNR ${measured.psnr.toFixed(1)} dB`, `SSIM ${measured.ssim.toFixed(3)}`);
    this.#figures.replaceChildren(facts.join(" · "), ...measured.palette.slice(0, SWATCHES).map(swatch));
  }

  async #drawOn() {
    const loaded = this.#loaded;
    this.#player.pause();
    const order = { kind: "export", after: this.taskId, settings: { draw_on: true }, listed: false, first: true };
    const made = await post("tasks", order, { wait: 3600 });
    if (made.error) throw made.error;
    const image = await imageOf(await request("GET", `tasks/${made.id}/file`, { read: "blob" }));
    if (loaded !== this.#loaded) return;
    image.classList.add("drawing-on");
    this.#player.yieldTo(image);
  }

  #adjust() {
    this.#page.show("studio");
    this.#page.studio.adjust(this.#task, { ...this.#reel.sampling, ...this.#reel.tracing });
  }

  #offerFrame(anchor) {
    this.#player.pause();
    const [task, reel, { index }] = [this.#task, this.#reel, this.#player];
    const toCanvas = async () => {
      this.#page.show("canvas");
      const { crop, max_size } = reel.sampling;
      const settings = { ...reel.tracing, crop, max_size, at: [reel.source_start + reel.times[index]] };
      this.#page.tasks.put(await post("tasks", { input_of: task.id, settings, into: this.#page.board.target() }));
    };
    menu(anchor, [
      ["Download as SVG", () => downloadFrame(task, index, "svg")],
      ["Download the original as PNG", () => downloadFrame(task, index, "png")],
      ["Add to the canvas", toCanvas],
    ]);
  }
}
