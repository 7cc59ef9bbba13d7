// Opening, making, copying and downloading canvases.

import { address, get, post } from "../host/api.js";
import { Upload } from "../host/upload.js";
import { saveFile } from "../tasks/actions.js";
import { download, field, h } from "../ui/dom.js";
import { dialog, menu, toast } from "../ui/notices.js";
import { baseName, stem } from "../ui/words.js";

const MAX_OFFERED = 200;

export const isCanvasFile = (file) => /\.drawio(\.(svg|png|xml))?$/i.test(file.name);

export const isDrawing = (file) => /\.svg$/i.test(file.name);

const plainName = (path) => baseName(path).replace(/\.drawio(\.\w+)?$/i, "");
const folderOf = (path) => path.slice(0, path.lastIndexOf("/"));

export class CanvasFiles {
  #board;

  constructor(board, folders) {
    this.#board = board;
    this.folders = folders;
  }

  /** The newest canvas, or a new one that the first drop will make. */
  async usual() {
    return (await get("canvases")).canvases[0]?.path ?? `${this.folders[0]}/Untitled.drawio`;
  }

  async offer(anchor) {
    const { canvases } = await get("canvases");
    const opening = ({ path }) => [
      baseName(path),
      () => this.#board.open(path),
      folderOf(path).replace(this.folders[0], "").slice(1),
    ];
    const { path, sheet } = this.#board;
    const picture = (format) => () =>
      download(
        address("canvas/picture", { path, page: sheet.id, format, padding: 10, scale: format === "png" ? 2 : 1 }),
        `${stem(path)}.${format}`,
      );
    const ofThisOne = [
      ["Save as…", () => this.saveAs(), "Ctrl+S"],
      ["Download", () => download(address("canvas/file", { path })), ".drawio"],
      ["Download with its media", () => this.#pack(), ".zip"],
      ["Download this page as SVG", picture("svg")],
      ["Download this page as PNG", picture("png")],
    ];
    const others = canvases
      .filter((canvas) => canvas.path !== path)
      .slice(0, MAX_OFFERED)
      .map(opening);
    menu(anchor, [
      ["New canvas…", () => this.#create()],
      ...(sheet.view ? ofThisOne : []),
      ...(others.length ? [null, ...others] : []),
    ]);
  }

  saveAs() {
    const { path, edits } = this.#board;
    this.#askName("Save as", `${plainName(path)} copy`, "Save", async (to) => {
      await edits.settled();
      return post("canvas/save-as", { path, to });
    });
  }

  /** A canvas from the user's own machine is copied into the host's folder. */
  import(file) {
    this.#askName("Copy this canvas to the host", plainName(file.name), "Copy", async (to) => {
      const upload = new Upload(file);
      return post("canvas/save-as", { upload: await upload.done, to }).finally(() => upload.release());
    });
  }

  /** An SVG needs no tracing: once it is on the host, its order becomes an edit. */
  placeAsItIs({ key, into: { canvas, page, position: [x, y] = [], width } }, { id, file }) {
    const operations = [{ op: "import_media", path: `upload:${id}`, page, x, y, width }];
    this.#board.editsOf(canvas).add({ title: `adding ${file.name}`, page, changes: {}, operations }, key);
  }

  #create() {
    this.#askName("New canvas", "Untitled", "Create", async (path) => {
      const { canvases } = await get("canvases");
      if (canvases.some((canvas) => canvas.path === path))
        throw { message: `${baseName(path)} exists.`, remedy: "Choose another name." };
      return post("canvas/edit", { path, create: true });
    });
  }

  #askName(title, value, verb, make) {
    const folder = folderOf(this.#board.path);
    const content = h(
      "div",
      {},
      field("Name", h("input", { name: "name", value, required: true })),
      h("small", {}, `In ${folder}`),
    );
    dialog(title, content, verb, async ({ name }) => {
      const { canvas, notices = [] } = await make(`${folder}/${name.trim().replace(/\.drawio$/i, "")}.drawio`);
      notices.forEach((notice) => toast(notice));
      this.#board.open(canvas);
    });
  }

  async #pack() {
    const packed = await post("tasks", { kind: "pack", path: this.#board.path }, { wait: 3600 });
    if (packed.error) throw { ...packed.error, taskId: packed.id };
    saveFile(packed);
  }
}
