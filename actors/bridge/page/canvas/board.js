// The canvas view. It joins the host's picture of one page with this page's edits.

import { storageKey } from "../host/api.js";
import { isOpen } from "../tasks/status.js";
import { button, h, icon, inNextFrame, shortcuts } from "../ui/dom.js";
import { toast } from "../ui/notices.js";
import { themeChanges } from "../ui/theme.js";
import { Viewport } from "../ui/viewport.js";
import { baseName } from "../ui/words.js";
import { Chrome } from "./chrome.js";
import * as commands from "./commands.js";
import { Editor } from "./editor.js";
import { Edits } from "./edits.js";
import { CanvasFiles } from "./files.js";
import { canvasesWithKeptEdits } from "./kept.js";
import { Scene } from "./scene.js";
import { Sheet } from "./sheet.js";
import { around, freeSpot, holds } from "./space.js";
import { Watch } from "./watch.js";

const RESULT_PX = 320; // how wide a result is on screen when it lands
const BLANK = [0, 0, 640, 400];
const MAX_COMING = 50;
const LAST_PLACE = storageKey("canvas");

export class Board {
  path = "";
  sheet = new Sheet(null, 0);
  problem = null;
  #page;
  #tasks;
  #isLoaded = false;
  #pageId;
  #watch;
  #editsOf = new Map(); // edits to a canvas go on after another has been opened
  #coming = new Set(); // tasks that will land at a known position, or by a source
  #awaited = null; // what to do with cells that an edit is creating
  #scene = new Scene();
  #spoken = h("div", { class: "spoken", "aria-live": "polite" });

  constructor(page, folders) {
    this.#page = page;
    this.#tasks = page.tasks;
    this.invitation = h("div", { class: "invitation", hidden: true }, [
      icon("canvas"),
      h("h2", {}, "Drop a picture or a clip here"),
      h("p", {}, "It is traced in the background and lands where you drop it, even if you close this tab."),
      button("Choose files", () => page.pickFiles(), { class: "primary" }),
    ]);
    const attributes = { class: "stage board", tabindex: 0, role: "application", "aria-label": "Canvas" };
    this.stage = h("div", attributes, this.#scene.elements, this.invitation, this.#spoken);
    this.viewport = new Viewport(this.stage, {
      bounds: () => this.#bounds(),
      onChange: this.redraw,
      wheelPans: true,
      fitScale: 1,
    });
    this.stage.append(this.viewport.controls);
    this.editor = new Editor(this);
    this.files = new CanvasFiles(this, folders);
    this.chrome = new Chrome(this, () => page.show("studio"));
    const { toolbar, banner, pages } = this.chrome;
    this.element = h(
      "section",
      { class: "view", "aria-label": "Canvas view" },
      h("div", { class: "workbench" }, toolbar, banner, this.stage, pages),
    );
    themeChanges.addEventListener("change", () => this.#watch?.refresh());
    page.tasks.addEventListener("task", ({ detail: task }) => {
      if ((task.position || task.placement?.source) && isOpen(task)) this.#coming.add(task.id);
    });
    page.tasks.addEventListener("change", () => {
      for (const edits of this.#editsOf.values()) edits.followTraces(this.#tasks);
      if (this.#coming.size) this.redraw();
    });
  }

  #shortcuts = shortcuts({
    "Mod+z": () => this.edits.undo(),
    "Mod+Shift+z": () => this.edits.redo(),
    "Mod+y": () => this.edits.redo(),
    "Mod+s": () => this.sheet.view && this.files.saveAs(),
  });

  keys = (event) => {
    this.#shortcuts(event);
    if (event.target.closest(".panel, .popover")) return;
    this.editor.keys(event);
    this.viewport.keys(event);
  };

  async start() {
    const address = new URL(location);
    const named = address.searchParams.get("canvas");
    address.searchParams.delete("canvas"); // a refresh stays on whichever canvas is open by then
    history.replaceState(null, "", address);
    const linked = named && [named.startsWith("/") ? named : `${this.files.folders[0]}/${named}`];
    const [inThisTab, inAnyTab] = [sessionStorage, localStorage].map((storage) =>
      JSON.parse(storage.getItem(LAST_PLACE)),
    );
    const [path, pageId] = linked ?? inThisTab ?? inAnyTab ?? [];
    const isOurs = (one) => this.files.folders.some((folder) => one?.startsWith(`${folder}/`));
    this.open(isOurs(path) ? path : await this.files.usual(), pageId);
    for (const other of canvasesWithKeptEdits()) if (isOurs(other)) this.editsOf(other);
  }

  /** `[path, edits]` of a canvas that is not open, and has edits that the host has refused. */
  get refusedElsewhere() {
    return [...this.#editsOf].find(([path, edits]) => path !== this.path && edits.refused.length);
  }

  open(path, pageId) {
    if (path !== this.path) {
      this.path = path;
      this.#take({}, 0);
      this.edits = this.editsOf(path);
      this.#watch?.close();
      this.#watch = new Watch(path, () => {
        const [page, { serial }] = [this.#pageId, this.edits];
        return { page, take: (answer) => page === this.#pageId && this.#take(answer, serial) };
      });
    }
    this.#pageId = pageId;
    for (const storage of [sessionStorage, localStorage]) storage.setItem(LAST_PLACE, JSON.stringify([path, pageId]));
    return this.#watch.refresh();
  }

  editsOf(path) {
    if (!this.#editsOf.has(path)) this.#editsOf.set(path, this.#newEdits(path));
    return this.#editsOf.get(path);
  }

  async reveal({ canvas, page, node }) {
    await this.open(canvas, page);
    if (!this.sheet.bounds.has(node)) return;
    this.editor.select([node]);
    this.viewport.reveal(this.sheet.box(node));
  }

  /** Where a result should land: at a pointer, or else in free space, to which the view then moves. */
  target(pointer) {
    const coming = this.#comingHere()
      .filter(({ position }) => position)
      .map(({ position, width }) => [...position, width ?? RESULT_PX, width ?? RESULT_PX]);
    const width = coming.at(-1)?.[2] ?? Math.ceil(RESULT_PX / this.viewport.scale); // a batch is of one size
    let position = pointer && this.viewport.toContent(pointer);
    if (!position && coming.length < MAX_COMING) {
      const taken = [...this.sheet.bounds.values(), ...this.sheet.additions, ...coming];
      position = freeSpot(taken, this.viewport.visible, width);
      if (
        !holds(
          this.viewport.visible,
          position.map((value) => value + width),
        )
      )
        this.viewport.fit(around([...taken, [...position, width, width]]));
    }
    return { canvas: this.path, page: this.sheet.id, position: position?.map(Math.round), width };
  }

  commit(edit, onCreated = (ids) => this.editor.select(ids)) {
    if (edit.created) this.#awaited = { ids: edit.created, onCreated };
    this.edits.add(edit);
  }

  addShape(point) {
    const [left, top, across, down] = this.viewport.visible;
    if (this.sheet.view?.writable === false) return;
    this.commit(commands.addShape(this.sheet, point ?? [left + across / 2, top + down / 2]), ([id]) => {
      this.editor.select([id]);
      this.editor.labels.edit(id);
    });
  }

  /** Traces each selected picture with the studio's settings. `wish` says where and as what the results land. */
  trace(wish) {
    const { sheet, editor } = this;
    const settings = this.#page.studio.form.shared;
    for (const id of editor.selection.filter((id) => sheet.isTraceable(id)))
      this.commit(commands.trace(sheet, id, { ...wish, settings }));
  }

  announce(text) {
    this.#spoken.textContent = text;
  }

  showDropSettings(settings) {
    const words = Object.entries(settings)
      .map(([name, value]) => `${name.replace("_", " ")} ${value}`)
      .join(", ");
    this.chrome.dropSettings.hidden = !words;
    this.chrome.dropSettings.lastChild.textContent = words;
  }

  redraw = inNextFrame(() => {
    if (!this.edits) return;
    const { sheet, editor } = this;
    this.#lay();
    editor.selection = editor.selection.filter((id) => sheet.isEditable(id));
    const coming = this.#comingHere();
    this.#scene.draw(sheet, this.viewport, editor, coming);
    const isEmpty = !sheet.cells.size && !sheet.additions.length && !coming.length;
    this.invitation.hidden = !this.#isLoaded || !isEmpty || Boolean(this.problem);
    editor.labels.place();
    this.chrome.draw();
  });

  #newEdits(path) {
    const edits = new Edits(path);
    edits.addEventListener("commit", () => edits === this.edits && this.#watch.refresh());
    edits.addEventListener("refusal", ({ detail: { title } }) => {
      if (this.element.hidden) toast(`Not saved in ${baseName(path)}: ${title}. See “Canvas”.`, { bad: true });
    });
    edits.addEventListener("change", () => {
      edits.followTraces(this.#tasks); // a quick one lands before its order is answered
      this.#lay(); // at once, because the next key builds on it
      this.redraw();
    });
    return edits;
  }

  #lay() {
    this.sheet.lay([...this.edits.beyond(this.sheet.serial), this.editor.draft].filter(Boolean));
  }

  /** A canvas that can't be read just now stays on show as it last was. */
  #take({ problem, ...view }, serial) {
    // A canvas that a drop has just made stays where the user was looking.
    const wasAbsent = this.#isLoaded && !this.sheet.view && !this.problem;
    this.#isLoaded = Boolean(problem || view.page);
    this.problem = problem?.code === "canvas_missing" && !this.sheet.view ? null : problem;
    this.redraw();
    if (problem) return;
    const isNewPlace = view.page?.id !== this.sheet.id && !wasAbsent;
    this.sheet = new Sheet(view.page ? view : null, serial);
    this.#scene.load(view.svg);
    if (view.page) {
      this.#lay(); // at once, because the next key builds on it
      this.edits.verify(view.revision);
    }
    if (isNewPlace) {
      this.editor.selection = [];
      this.editor.arrows.cancel();
      this.viewport.fit();
    }
    if (this.#awaited?.ids.every((id) => this.sheet.cells.has(id))) {
      this.#awaited.onCreated(this.#awaited.ids);
      this.#awaited = null;
    }
  }

  #bounds() {
    return this.sheet.bounds.size
      ? around([...this.sheet.bounds.values()]).map((value, index) => (index < 2 ? value : value || 1))
      : BLANK;
  }

  #comingHere() {
    const here = [];
    for (const id of this.#coming) {
      const task = this.#tasks.byId.get(id);
      if (!task || !isOpen(task)) this.#coming.delete(id);
      else if (task.placement.canvas === this.path) here.push(task);
    }
    const { id, bounds } = this.sheet;
    const isOnPage = ({ placement }) => !id || !placement.page || placement.page === id;
    const hasPlace = ({ position, placement }) => position || bounds.has(placement.source);
    return here.filter((task) => isOnPage(task) && hasPlace(task)).slice(0, MAX_COMING);
  }
}
