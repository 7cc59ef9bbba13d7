// The studio: files, their settings, and a preview.

import { post } from "../host/api.js";
import { Compare, imageOf } from "../ui/compare.js";
import { button, clamp, h, icon, iconButton, inNextFrame, refill, shortcuts } from "../ui/dom.js";
import { explain } from "../ui/notices.js";
import { clock, stem } from "../ui/words.js";
import { Preview } from "./preview.js";
import { SettingsForm } from "./settings.js";
import { Source } from "./source.js";

export class Studio {
  #page;
  #sources = [];
  #chosen = null;
  #glimpse = null;
  #isShown = false;
  #compare = new Compare();
  #status = h("output", { class: "figures" });
  #preview = new Preview(this.#compare, this.#status);
  #strip = h("div", { class: "strip" });
  #time = h("output", { class: "time" });
  #scrubber = h("input", {
    type: "range",
    "aria-label": "Moment to preview",
    step: 0.01,
    oninput: () => this.#scrub(),
  });
  #timeline = h("div", { class: "bar" }, this.#scrubber, this.#time);
  #trace = button("Trace", () => this.#submit({}), { class: "primary", title: "Ctrl+Enter" });
  #stills = button("Extract stills", () => this.#extractStills(), { icon: "stills" });
  form = new SettingsForm(
    () => this.#settingsChanged(),
    () => this.#cropToView(),
  );

  constructor(page) {
    this.#page = page;
    const place = button("Add to canvas", () => this.#submit({ toCanvas: true }), { icon: "apply" });
    const invitation = h("div", { class: "invitation" }, [
      icon("image"),
      h("h2", {}, "Drop or paste pictures and clips"),
      h("p", {}, "Tune the settings against a live preview, then trace."),
      button("Choose files", () => page.pickFiles(), { class: "primary" }),
    ]);
    this.element = h("section", { class: "view studio", "aria-label": "Studio" }, [
      h("div", { class: "sidebar" }, this.form.element, h("footer", {}, this.#stills, place, this.#trace)),
      h("div", { class: "workbench" }, this.#strip, this.#compare.element, this.#timeline, this.#status),
      invitation,
    ]);
    // Not through `shortcuts`, because it should work from a text field too.
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#submit({});
    });
    this.#draw();
  }

  keys = (event) => {
    shortcuts({ "Mod+Enter": () => this.#submit({}) })(event);
    if (event.target.type !== "range") this.#compare.viewport.keys(event);
  };

  setShown(isShown) {
    this.#isShown = isShown;
    this.#refresh();
  }

  addFiles(files) {
    this.#add(files.map(Source.ofFile));
  }

  adjust(task, settings) {
    this.#add([Source.ofTask(task)]);
    this.form.set(settings, { all: true });
  }

  #add(sources) {
    for (const source of sources) source.addEventListener("change", () => this.#sourceChanged(source));
    this.#sources.push(...sources);
    this.#choose(sources[0]);
  }

  #remove(sources) {
    this.#sources = this.#sources.filter((source) => !sources.includes(source));
    this.#choose(this.#sources.includes(this.#chosen) ? this.#chosen : this.#sources[0]);
  }

  #choose(source = null) {
    if (source !== this.#chosen) {
      this.#chosen = source;
      this.#preview.forget();
      this.#compare.clear();
      this.#status.textContent = "";
      this.#glimpse = null;
      this.form.set(source?.settings ?? {});
    }
    if (source) this.#sourceChanged(source);
    this.#draw();
  }

  /** Until the host has something to show, the browser's own thumbnail stands in. */
  async #sourceChanged(source) {
    this.#redraw();
    if (source !== this.#chosen) return;
    this.#refresh();
    if (source.problem) this.#status.textContent = explain(source.problem);
    else if (!source.input)
      this.#status.textContent = `Uploading, ${Math.floor(100 * (source.upload?.fraction ?? 0))}%`;
    this.#status.classList.toggle("problem", Boolean(source.problem));
    const { glimpse } = source;
    if (!glimpse || this.#glimpse === glimpse) return;
    this.#glimpse = glimpse;
    const image = await imageOf(glimpse.blob);
    if (source !== this.#chosen || this.#compare.element.querySelector("img")) return;
    this.#compare.resize(glimpse.width, glimpse.height);
    this.#compare.show("before", image);
  }

  #settingsChanged() {
    if (this.#chosen) this.#chosen.settings = this.form.own;
    this.#page.board.showDropSettings(this.form.shared);
    this.#refresh();
  }

  #refresh() {
    this.#preview.want(this.#isShown ? this.#chosen : null, { ...this.form.shared, ...this.form.own });
  }

  #scrub() {
    this.#chosen.time = this.#scrubber.valueAsNumber;
    this.#time.textContent = clock(this.#chosen.time);
    this.#refresh();
  }

  #cropToView() {
    const { traced, info } = this.#chosen ?? {};
    if (!traced || !info) return;
    const [left, top, width] = traced.crop?.match(/\d+/g).map(Number) ?? [0, 0, info.width];
    const [x, y, across, down] = this.#compare.viewport.visible;
    const pixel = (value, side) => Math.round((clamp(value, 0, side) * width) / traced.width);
    const [x0, x1] = [x, x + across].map((value) => pixel(value, traced.width));
    const [y0, y1] = [y, y + down].map((value) => pixel(value, traced.height));
    if (x1 > x0 && y1 > y0)
      this.form.set({ ...this.form.own, crop: [left + x0, top + y0, x1 - x0, y1 - y0].join(", ") });
  }

  #send(source, order) {
    if (source.upload) return this.#page.outbox.send(source.upload, order);
    return post("tasks", { ...source.input, ...order }).then((task) => (this.#page.tasks.put(task), task));
  }

  async #submit({ toCanvas }) {
    const sources = this.#sources;
    if (!sources.length || !this.form.element.reportValidity()) return;
    const { shared } = this.form;
    if (toCanvas) this.#page.show("canvas");
    const sent = sources.map((source) => {
      const into = toCanvas ? this.#page.board.target() : undefined;
      return this.#send(source, { settings: { ...shared, ...source.settings }, into });
    });
    this.#remove(sources);
    const [task] = await Promise.all(sent);
    if (task && sources.length === 1 && this.#isShown && !this.#sources.length) this.#page.view(task);
  }

  #extractStills() {
    const source = this.#chosen;
    const settings = { ...source.settings, max_size: this.form.shared.max_size };
    this.#remove([source]);
    return this.#send(source, { kind: "frames", output: `${stem(source.name)}-stills`, numbered: true, settings });
  }

  #redraw = inNextFrame(() => this.#draw());

  #draw() {
    const [chosen, total] = [this.#chosen, this.#sources.length];
    this.element.classList.toggle("empty", !chosen);
    this.#trace.lastChild.textContent = total > 1 ? `Trace ${total} files` : "Trace";
    this.form.isClip = chosen?.isClip;
    this.#timeline.hidden = this.#stills.hidden = !chosen?.isClip;
    if (chosen?.isClip) {
      Object.assign(this.#scrubber, { max: Math.max(0, chosen.info.seconds - 0.01), value: chosen.time });
      this.#time.textContent = clock(chosen.time);
    }
    refill(
      this.#strip,
      this.#sources.map((source, index) => this.#chip(source, index)),
    );
  }

  #chip(source, index) {
    const attributes = { type: "button", class: "plain", "data-key": index, onclick: () => this.#choose(source) };
    const remove = () => {
      source.upload?.release();
      this.#remove([source]);
    };
    return h("div", { class: "chip", "aria-current": String(source === this.#chosen) }, [
      h("button", attributes, source.thumbnail ?? icon(source.isClip ? "video" : "image"), h("span", {}, source.name)),
      iconButton("close", `Remove ${source.name}`, remove),
    ]);
  }
}
