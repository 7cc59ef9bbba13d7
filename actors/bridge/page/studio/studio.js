// The studio: pick files, compare before and after, and download.

import { Upload } from "../host/upload.js";
import { typed } from "../settings/field.js";
import { fits, formatOf, isAnimated } from "../settings/fitting.js";
import { SavedSettings } from "../settings/saved.js";
import { withAlikeJoined } from "../settings/swatches.js";
import { Compare, imageOf } from "../ui/compare.js";
import { h, whenSubmitted } from "../ui/dom.js";
import { explain } from "../ui/notices.js";
import { Sidebar } from "../ui/sidebar.js";
import { count, fraction, pageSize, size } from "../ui/words.js";
import { Commands } from "./commands.js";
import { cropToView } from "./crop.js";
import { invitation } from "./invitation.js";
import { Preview } from "./preview.js";
import { OWN, SHARED, StudioForm } from "./settings.js";
import { Shelf } from "./shelf.js";
import { Source } from "./source.js";
import { Timeline } from "./timeline.js";

export class Studio {
  form = new StudioForm();
  shelf = new Shelf();
  isShown = false;
  #page;
  #commands;
  #isChecked = false; // whether the host has checked the form as it is now
  #traced = null;
  #glimpse = null;
  #compare = new Compare();
  #figures = h("output", { class: "figures" });
  #preview = new Preview(this.#compare, {
    onProof: (made) => this.#showProof(made),
    onProblem: (problem) => this.#showProblem(problem),
  });
  #timeline = new Timeline({
    onSeek: (seconds) => this.#seek(seconds),
    onRange: (ends) => this.form.set(ends),
    onSingle: (isWanted) => this.form.set({ at: isWanted ? this.shelf.chosen.time : undefined }),
    onPlay: () => this.#commands.play(this.shelf.chosen),
  });

  constructor(page) {
    this.#page = page;
    this.#commands = new Commands(page, this);
    this.sidebar = new Sidebar({
      head: new SavedSettings(this.form, SHARED, (field) => this.sidebar.reveal(field)).element,
      tabs: this.form.tabs(() => this.#cropToView()),
      format: this.form.field("format").element,
      onDownload: () => this.#commands.download(),
      more: () => this.#commands.more(),
    });
    this.element = h("section", { class: "view studio empty", "aria-label": "Studio" }, [
      h(
        "div",
        { class: "workbench" },
        this.shelf.element,
        this.#compare.element,
        this.#timeline.element,
        this.#figures,
      ),
      invitation(
        () => page.pickFiles(),
        () => this.sidebar.setOpen(!this.sidebar.isOpen),
      ),
      this.sidebar.element,
    ]);
    this.shelf.addEventListener("choice", () => this.#takeChoice());
    this.shelf.addEventListener("change", () => this.#followSource());
    this.form.addEventListener("input", () => this.#takeInput());
    this.form.addEventListener("change", () => this.#takeChecked());
  }

  start() {
    this.form.restore();
    this.shelf.restore();
  }

  #submitKey = whenSubmitted(() => this.#commands.download());

  keys = (event) => {
    this.#submitKey(event);
    this.#timeline.keys(event);
    this.#compare.keys(event);
  };

  setShown(isShown) {
    this.isShown = isShown;
    this.#refresh();
  }

  /** With its settings on show, also if it has no file. */
  showSettings() {
    this.#page.show("studio");
    this.sidebar.setOpen(true);
  }

  addFiles(files) {
    const uploads = files.map((file) => new Upload(file));
    for (const upload of uploads) this.#page.outbox.keep(upload);
    this.addUploads(uploads);
  }

  addUploads(uploads) {
    this.shelf.add(uploads.map(Source.ofUpload));
  }

  /** Opens a task's input again, with these settings, and a clip at this `time`. */
  adjust(task, settings, time) {
    const source = Source.ofTask(task, time);
    for (const name of OWN) if (name in settings) source.settings[name] = typed(name, settings[name]);
    this.#page.show("studio");
    this.form.set(settings, SHARED);
    this.shelf.add([source]);
  }

  /** Marks the setting for which the host has refused the preview, and returns its field. */
  markRefusal() {
    const { refusal } = this.#preview;
    if (!refusal || !this.#isChecked) return undefined;
    const timeField = this.form.values.at ? "at" : "start";
    return this.form.blame(refusal.code === "time_outside" ? { ...refusal, field: timeField } : refusal);
  }

  #takeChoice() {
    this.#preview.forget();
    this.#compare.clear();
    this.#figures.textContent = "";
    this.#traced = this.#glimpse = this.form.swatches.palette = null;
    this.form.set(this.shelf.chosen?.settings ?? {}, OWN);
  }

  #takeInput() {
    this.#isChecked = false;
    if (this.shelf.chosen) this.shelf.chosen.settings = this.form.own;
    this.#labelDownload();
  }

  #takeChecked() {
    const [source, { start, at }] = [this.shelf.chosen, this.form.exact];
    this.#isChecked = true;
    const beginning = fraction(at?.[0] ?? start ?? 0);
    if (source?.isClip && (at || fits("start", this.form.typed, source.subject))) source.beginAt(beginning);
    this.#page.board.showDropSettings(this.form.shared);
    this.#refresh();
    this.markRefusal();
  }

  #followSource() {
    const source = this.shelf.chosen;
    const isLosingFocus = !source && document.activeElement.closest(".studio .workbench, .studio footer button");
    this.element.classList.toggle("empty", !source);
    if (isLosingFocus) this.element.querySelector(".welcome .primary").focus();
    this.form.subject = source?.subject ?? null;
    this.#labelDownload();
    this.#refresh();
    if (!source) return;
    if (source.problem) this.#compare.say(explain(source.problem), { bad: true });
    else if (!this.#traced) this.#figures.textContent = source.input ? "" : uploadOf(source);
    this.#showGlimpse(source);
  }

  /** Until the host has something to show, the browser's own thumbnail stands in. */
  async #showGlimpse(source) {
    const { glimpse } = source;
    if (!glimpse || this.#glimpse === glimpse) return;
    this.#glimpse = glimpse;
    const element = await imageOf(glimpse.blob);
    if (source !== this.shelf.chosen || !this.#compare.isEmpty) return;
    this.#compare.resize(glimpse.width, glimpse.height);
    this.#compare.show("before", { element });
  }

  #refresh() {
    const source = this.shelf.chosen;
    const { accepted, exact, typed: values } = this.form;
    if (!this.isShown || !source?.subject) this.#preview.want(null);
    if (!this.#isChecked) return;
    const offers = (name) => fits(name, values, source?.subject);
    this.#timeline.show(source, exact, { hasRange: offers("start"), isSampled: offers("at") });
    if (!this.isShown || !source?.subject) return;
    const settings = { ...accepted, recolor: exact.recolor };
    this.#preview.want(source, settings, { isAnimated: isAnimated(accepted, source.subject) });
  }

  #seek(seconds) {
    this.shelf.chosen.time = seconds;
    if (this.form.exact.at?.length === 1) this.form.set({ at: seconds });
    else this.#refresh();
  }

  async #showProof({ traced, picture, proof }) {
    this.#traced = traced;
    this.form.swatches.palette = this.shelf.chosen.isClip ? withAlikeJoined(proof.palette) : proof.palette;
    this.#compare.say(explain({ message: proof.notes.join(" ") }));
    const shapes = (await picture.svg.text()).match(/<(path|circle|ellipse|rect)\b/g)?.length ?? 0;
    if (traced !== this.#traced) return;
    this.#figures.textContent = [
      `${traced.width} × ${traced.height}`,
      count(shapes, "shape"),
      `${size(picture.svg.size)} as ${this.shelf.chosen.isClip ? "one SVG frame" : "SVG"}`,
      pageSize(proof, this.form.accepted),
    ]
      .filter(Boolean)
      .join(" · ");
  }

  #showProblem(problem) {
    if (this.shelf.chosen.noteIfGone(problem)) return;
    this.markRefusal();
    this.#compare.say(explain(problem), { bad: true });
  }

  #labelDownload() {
    const { sources } = this.#commands;
    const isOneFrame = sources.length === 1 && sources[0].isClip && !isAnimated(this.form.typed, sources[0].subject);
    const what = isOneFrame ? "this frame" : formatOf(this.form.typed).extension.slice(1) === "" ? "zip" : "";
    const { download } = this.sidebar;
    download.lastChild.textContent = `Download ${sources.length > 1 ? `${sources.length} as zip` : what}`.trim();
    download.disabled = !sources.length;
  }

  #cropToView() {
    const crop = this.#traced && cropToView(this.#compare.viewport, this.#traced, this.shelf.chosen.info);
    if (crop) this.form.set({ crop });
  }
}

const uploadOf = (source) => `Uploading, ${Math.floor(100 * (source.upload?.fraction ?? 0))}%`;
