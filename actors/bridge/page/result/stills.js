// A clip's extracted stills: looked through, and downloaded singly or as one zip.

import { address, get } from "../host/api.js";
import { saveFile, saveRendered } from "../host/saving.js";
import { Compare } from "../ui/compare.js";
import { button, h, refill, whenSubmitted } from "../ui/dom.js";
import { Sidebar } from "../ui/sidebar.js";
import { clock, count, size, stem, timeWithin } from "../ui/words.js";
import { Frames } from "./frames.js";
import { Player } from "./player.js";

const MAX_THUMBNAILS = 48; // each is a whole still, so of more than this they are a sample

export class StillsResult {
  #page;
  #task = null;
  #compare = new Compare();
  #save = button("Download this still", () => this.#saveOne(), { icon: "download", class: "plain" });
  player = new Player(this.#compare);
  #title = h("h2");
  #figures = h("output", { class: "figures" });
  #sample = h("small");
  #grid = h("div", { class: "stills", role: "group", "aria-label": "Stills" });
  #sidebar = new Sidebar({
    tabs: { Stills: h("section", {}, h("h3", {}, "Stills"), this.#sample, this.#grid) },
    onDownload: () => saveFile(this.#task),
    more: () => [["Trace this still", () => this.#traceOne()]],
  });

  constructor(page) {
    this.#page = page;
    this.#compare.element.classList.add("pixels");
    this.#sidebar.download.lastChild.textContent = "Download all as zip";
    const toolbar = h("div", { class: "toolbar" }, this.#title, this.#save);
    this.elements = [
      h("div", { class: "workbench" }, toolbar, this.#compare.element, this.player.element, this.#figures),
      this.#sidebar.element,
    ];
    this.player.addEventListener("move", () => this.#markCurrent());
  }

  #submitKey = whenSubmitted(() => saveFile(this.#task));

  keys = (event) => {
    for (const listener of [this.#submitKey, this.player.keys, this.#compare.keys]) listener(event);
  };

  setShown(isShown) {
    if (!isShown) this.player.pause();
  }

  clear() {
    this.player.load(null);
    this.#compare.clear();
    refill(this.#grid);
  }

  update(task) {
    this.#task = task;
  }

  async load(task, isCurrent) {
    this.#task = task;
    this.#title.textContent = task.status.title;
    const reel = await get(`tasks/${task.id}/stills`);
    if (!isCurrent()) return;
    const frames = new Frames(reel, (index) => `tasks/${task.id}/stills/${encodeURIComponent(reel.names[index])}`);
    this.#compare.resize(reel.width, reel.height);
    this.player.load(frames, { clockStart: reel.source_start });
    const folder = task.outputs[0].path.replace(/\/[^/]*$/, "");
    const facts = [`${reel.width} × ${reel.height}`, count(reel.names.length, "still"), size(task.file_bytes ?? 0)];
    this.#figures.textContent = [...facts, `in ${folder}`].join(" · ");
    const spacing = Math.ceil(reel.names.length / MAX_THUMBNAILS);
    this.#sample.textContent = spacing > 1 ? `One in ${spacing} is shown here. The scrubber has them all.` : "";
    const sampled = [...reel.names.keys()].filter((index) => index % spacing === 0);
    refill(
      this.#grid,
      sampled.map((index) => this.#thumbnail(frames, index)),
    );
    this.#markCurrent();
  }

  #thumbnail(frames, index) {
    const { source_start, times } = frames.reel;
    return h("button", { type: "button", value: index, onclick: () => this.player.seek(index) }, [
      h("img", { loading: "lazy", decoding: "async", alt: "", src: address(frames.routeOf(index)) }),
      h("small", {}, clock(source_start + times[index])),
    ]);
  }

  #markCurrent() {
    for (const each of this.#grid.children) each.ariaPressed = Number(each.value) === this.player.index;
  }

  #saveOne() {
    const { frames, index } = this.player;
    const extension = frames.reel.names[index].split(".").at(-1);
    return saveRendered(frames.routeOf(index), {}, `${stem(this.#task.label)}-${index + 1}.${extension}`);
  }

  #traceOne() {
    const { frames, index } = this.player;
    const time = timeWithin(frames.reel.source_start + frames.reel.times[index]);
    this.#page.studio.adjust(this.#task, { ...this.#page.studio.form.forAll, at: [time] }, time);
  }
}
