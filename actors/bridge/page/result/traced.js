// A traced result: compared, played, recoloured and taken away.

import { get, post, request } from "../host/api.js";
import { settingsIn } from "../host/declared.js";
import { changesArtwork } from "../host/proofs.js";
import { saveRendered } from "../host/saving.js";
import { fileOptions } from "../settings/file.js";
import { fitting, formatOf, only } from "../settings/fitting.js";
import { Form } from "../settings/form.js";
import { Swatches } from "../settings/swatches.js";
import { exportAndSave } from "../tasks/downloads.js";
import { Compare, imageOf } from "../ui/compare.js";
import { button, h, iconButton, shortcuts, whenSubmitted } from "../ui/dom.js";
import { menu } from "../ui/notices.js";
import { Sidebar } from "../ui/sidebar.js";
import { clock, count, pageSize, size, stem, timeWithin } from "../ui/words.js";
import { Objects } from "./objects.js";
import { Player } from "./player.js";
import { Proofing, framesOf } from "./proofing.js";

const OUTPUT = settingsIn("Output");
const HAIR_S = 0.0001; // by which the host's `source_start` is late

export class TracedResult {
  #page;
  #task = null;
  #reel = null;
  #isShown = false;
  #facts = {};
  #compare = new Compare();
  #form = new Form(OUTPUT);
  #swatches = new Swatches(this.#form);
  #objects = new Objects();
  #grab = iconButton("grab", "Grab this frame", () => this.#offerFrame(), { "aria-haspopup": "menu" });
  player = new Player(this.#compare, this.#grab);
  #title = h("h2");
  #figures = h("output", { class: "figures" });
  #drawOn = button("Draw on", () => this.#toggleDrawOn(), {
    icon: "pen",
    class: "plain",
    title: "Replay it stroke by stroke",
    "aria-pressed": "false",
  });
  #adjust = button("Adjust", () => this.#openInStudio(), { icon: "adjust", class: "plain" });
  #proofing = new Proofing({
    compare: this.#compare,
    player: this.player,
    form: this.#form,
    swatches: this.#swatches,
    objects: this.#objects,
    onProof: (proof) => this.#showFacts({ page: pageSize(proof, this.#form.accepted) }),
  });
  #sidebar = new Sidebar({
    tabs: {
      Look: [
        h("section", { class: "colours" }, h("h3", {}, "The result's colours"), this.#swatches.element),
        this.#form.grid(["recolor"]),
        this.#objects.element,
      ],
      File: fileOptions(this.#form),
    },
    format: this.#form.field("format").element,
    onDownload: () => this.#download(),
    more: () => [
      ["Add to the canvas", () => this.#addToCanvas("picture")],
      ["Add to the canvas as shapes", () => this.#addToCanvas("shapes"), this.#isClip ? "this frame" : "to restyle"],
      this.#hasSource && ["Download a report", () => this.#saveReport(), "source, result and error"],
    ],
  });

  constructor(page) {
    this.#page = page;
    const toolbar = h("div", { class: "toolbar" }, this.#title, this.#drawOn, this.#adjust);
    this.elements = [
      h("div", { class: "workbench" }, toolbar, this.#compare.element, this.player.element, this.#figures),
      this.#sidebar.element,
    ];
    this.#form.addEventListener("change", () => this.#follow());
    this.player.addEventListener("move", () => (this.#drawOn.ariaPressed = false));
  }

  #shortcuts = shortcuts({ Escape: () => this.#drawOn.ariaPressed === "true" && this.#toggleDrawOn() });
  #submitKey = whenSubmitted(() => this.#download());

  keys = (event) => {
    for (const listener of [this.#submitKey, this.#shortcuts, this.player.keys, this.#compare.keys]) listener(event);
  };

  setShown(isShown) {
    this.#isShown = isShown;
    if (isShown) return this.#follow();
    this.player.pause();
    this.#proofing.stop();
  }

  clear() {
    this.#task = this.#reel = null;
    this.#proofing.forget();
    this.player.load(null);
    this.#compare.clear();
    this.#facts = {};
    this.#showFacts({});
    this.#drawOn.ariaPressed = false;
  }

  async load(task, isCurrent) {
    this.#title.textContent = task.status.title;
    const reel = await get(`tasks/${task.id}/reel`);
    if (!isCurrent()) return;
    [this.#task, this.#reel] = [this.#page.tasks.byId.get(task.id), reel];
    this.#adjust.hidden = !this.#hasSource;
    this.#compare.resize(reel.width, reel.height);
    this.player.load(framesOf(task.id, reel), {
      originalOf: this.#hasSource ? (index) => `tasks/${task.id}/frames/${index}.png` : null,
      soundOf: reel.media.has_audio && this.#isClip ? task.id : null,
    });
    this.#form.subject = this.#subject;
    this.#form.set(
      reel.writing,
      OUTPUT.map(({ name }) => name),
    );
    this.#measure(isCurrent);
  }

  /** The same task, further on. */
  update(task) {
    if (!this.#reel) return;
    this.#task = task;
    this.#follow();
  }

  get #isClip() {
    return this.#reel?.times.length > 1;
  }

  /** A result that came from a bundle has none. */
  get #hasSource() {
    return this.#reel?.media.format !== "bundle";
  }

  get #subject() {
    return { isClip: this.#isClip, frames: Math.max(this.#reel.times.length, this.#reel.pages) };
  }

  /** Of the frame on show, in the clip that it was traced from. */
  get #sourceTime() {
    return timeWithin(this.#reel.source_start - HAIR_S + this.#reel.times[this.player.index]);
  }

  #follow() {
    if (!this.#reel) return;
    const isOneFrame = this.#isClip && formatOf(this.#form.typed).is_still && !this.#form.typed.frame;
    this.#sidebar.download.lastChild.textContent = isOneFrame ? "Download this frame" : "Download";
    if (this.#isShown) this.#proofing.follow(this.#task.id, this.#reel, { isWriting: !this.#task.ended });
  }

  async #measure(isCurrent) {
    const { width, height, times, source_start: start, duration } = this.#reel;
    const range = `${count(times.length, "frame")}, ${clock(start)} to ${clock(start + duration)}`;
    this.#showFacts({ size: `${width} × ${height}`, range: this.#isClip && range });
    const measured = this.#hasSource && (await get(`tasks/${this.#task.id}/fidelity`).catch(() => null));
    if (!measured || !isCurrent()) return;
    const each = this.#isClip ? " a traced frame" : "";
    this.#showFacts({
      weight: `${count(measured.nodes, "node")}, ${size(measured.size_bytes)}${each}`,
      likeness: `PSNR ${measured.psnr.toFixed(1)} dB · SSIM ${measured.ssim.toFixed(3)}`,
    });
  }

  #showFacts(facts) {
    const { size: pixels, page, range, weight, likeness } = Object.assign(this.#facts, facts);
    this.#figures.textContent = [pixels, page, range, weight, likeness].filter(Boolean).join(" · ");
  }

  async #areValid() {
    const fault = await this.#form.firstFault();
    if (fault) this.#sidebar.reveal(fault);
    return this.#reel && !fault;
  }

  async #download() {
    if (!(await this.#areValid())) return;
    const [task, settings] = [this.#task, { format: "svg", ...this.#form.values }];
    if (this.#isClip && formatOf(settings).is_still) settings.frame ??= this.player.index + 1;
    try {
      await exportAndSave(this.#page.tasks, task, settings, (text) => (this.#sidebar.progress = text));
    } catch (problem) {
      if (task.id === this.#task?.id) this.#form.blame(problem);
      throw problem;
    }
  }

  #saveReport() {
    return saveRendered("report.png", { task: this.#task.id }, `${stem(this.#task.label)}-report.png`);
  }

  async #toggleDrawOn() {
    const isWanted = this.#drawOn.ariaPressed !== "true";
    this.player.seek(this.player.index);
    this.#drawOn.ariaPressed = isWanted;
    if (!isWanted) return;
    const task = this.#task;
    const settings = { draw_on: true, frame: this.player.index + 1, recolor: this.#form.accepted.recolor };
    const made = await post(
      "tasks",
      { kind: "export", after: task.id, settings, listed: false, first: true },
      { wait: 3600 },
    );
    if (made.error) {
      this.#drawOn.ariaPressed = false;
      throw made.error;
    }
    const element = await imageOf(await request("GET", `tasks/${made.id}/file`, { read: "blob" }));
    if (task.id !== this.#task?.id || this.#drawOn.ariaPressed !== "true") return;
    element.classList.add("drawing-on");
    this.player.yieldTo({ element });
  }

  #openInStudio() {
    const { asked, media } = this.#reel;
    const settings = { ...asked.sampling, ...asked.tracing, ...only(this.#form.typed, (name) => name !== "frame") };
    this.#page.studio.adjust(this.#task, settings, media.kind === "clip" ? this.#sourceTime : 0);
  }

  /** As a task of its own if it differs from this one, which reuses the traced frames. Cells can't move. */
  async #addToCanvas(form, isOneFrame = this.#isClip && form === "shapes") {
    if (!(await this.#areValid())) return;
    const [task, { sampling, tracing, writing }] = [this.#task, this.#reel];
    const finishing = fitting({ ...this.#form.typed, format: "svg" }, this.#subject);
    const isAsOrdered = !isOneFrame && !changesArtwork(finishing) && !changesArtwork(writing);
    const isAsItMoves = !this.#isClip || Boolean(finishing.flipbook) === Boolean(writing.flipbook);
    if (!this.#hasSource || (isAsOrdered && isAsItMoves && task.status.name === "computed"))
      return this.#page.actions.apply[2](task, form);
    const { crop, max_size } = sampling;
    const frames = isOneFrame ? { crop, max_size, at: [this.#sourceTime] } : sampling;
    const dropped = ["format", "max_bytes", ...(isOneFrame ? ["frame"] : [])];
    const settings = { ...tracing, ...frames, ...only(finishing, (name) => !dropped.includes(name)) };
    this.#page.show("canvas");
    const into = { ...this.#page.board.target(), as: form };
    this.#page.tasks.put(await post("tasks", { input_of: task.id, settings, into }));
  }

  #offerFrame() {
    this.player.pause();
    const { index, frames } = this.player;
    const save = (route, extension) => () =>
      saveRendered(route, {}, `${stem(this.#task.label)}-${index + 1}.${extension}`);
    const ofTheSource = [
      ["Download the original as PNG", save(`tasks/${this.#task.id}/frames/${index}.png`, "png")],
      ["Add to the canvas", () => this.#addToCanvas("picture", true)],
    ];
    menu(this.#grab, [
      ["Download as SVG", save(frames.routeOf(index), "svg")],
      ...(this.#hasSource ? ofTheSource : []),
    ]);
  }
}
