// Opening, making, copying and downloading canvases.

import { get, post } from "../host/api.js";
import { saveFile, saveRendered, saveStored } from "../host/saving.js";
import { Upload } from "../host/upload.js";
import { field, h } from "../ui/dom.js";
import { dialog, menu, toast } from "../ui/notices.js";
import { baseName, number, stem } from "../ui/words.js";

const MAX_OFFERED = 200;
const PICTURE_PADDING = 10; // in the page's units
const PNG_SCALE = 2; // sharp on a dense screen
const LARGE_PNG_SIDE_PX = 8000; // within the host's limit, even for a square page

/** A zip can only be a pack, because nothing else in one is traced. */
export const isCanvasFile = (file) => /\.(drawio(\.(svg|png|xml))?|zip)$/i.test(file.name);

export const isDrawing = (file) => /\.svg$/i.test(file.name);

const plainName = (path) => baseName(path).replace(/(\.drawio( \(\d+\))?(\.\w+)?|\.zip)$/i, "");
const folderOf = (path) => path.slice(0, path.lastIndexOf("/"));

function savePicture(path, page, options) {
  const query = { path, page, padding: PICTURE_PADDING, ...options };
  return saveRendered("canvas/picture", query, `${stem(path)}.${options.format}`);
}

/** The page offers no scale, so it lowers its own where the host refuses that. */
async function savePng(path, page) {
  const options = { format: "png", scale: PNG_SCALE };
  try {
    await savePicture(path, page, options);
  } catch (problem) {
    if (problem.code === "render_failed") throw { ...problem, remedy: "Download this page as SVG instead." };
    if (problem.code !== "render_too_large") throw problem;
    await savePicture(path, page, { ...options, max_size: LARGE_PNG_SIDE_PX });
    const note = `This page is very large, so its PNG was scaled down to ${number(LARGE_PNG_SIDE_PX)} pixels.`;
    toast(`${note} An SVG keeps every detail.`, { lasting: true });
  }
}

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
    const ofThisOne = [
      ["Save as…", () => this.saveAs(), "Ctrl+S"],
      ["Download", () => saveStored("canvas/file", { path }), ".drawio"],
      ["Download with its media", () => this.#pack(), ".zip"],
      ["Download this page as SVG", () => savePicture(path, sheet.id, { format: "svg" })],
      ["Download this page as PNG", () => savePng(path, sheet.id)],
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

  /** A canvas or a pack from the user's own machine is copied into the host's folder. */
  async import(file) {
    const name = await this.#freeName(plainName(file.name));
    this.#askName("Copy this canvas to the host", name, "Copy", async (to) => {
      const upload = new Upload(file);
      return post("canvas/save-as", { upload: await upload.done, to }).finally(() => upload.release());
    });
  }

  /** An SVG needs no tracing: once it is on the host, its order becomes an edit. It fits the square kept for it. */
  placeAsItIs({ key, into: { canvas, page, position, width } }, { id, file }) {
    const [x, y] = position ?? [];
    const operation = {
      op: "import_media",
      id: key,
      path: `upload:${id}`,
      page,
      x,
      y,
      width,
      height: width,
      fit: true,
    };
    const changes = position ? { [key]: { added: [x, y, width, width] } } : {};
    this.#board.editsOf(canvas).add({ title: `adding ${file.name}`, page, changes, operations: [operation] }, key);
  }

  /** A canvas that comes back is likely to find its original in the way. */
  async #freeName(wanted) {
    const taken = new Set((await get("canvases")).canvases.map(({ path }) => path));
    let name = wanted;
    for (let copy = 2; taken.has(`${folderOf(this.#board.path)}/${name}.drawio`); copy++) name = `${wanted} ${copy}`;
    return name;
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
      notices.forEach((notice) => toast(notice, { lasting: true }));
      this.#board.open(canvas);
    });
  }

  async #pack() {
    const packed = await post("tasks", { kind: "pack", path: this.#board.path }, { wait: 3600 });
    if (packed.error) throw { ...packed.error, taskId: packed.id };
    await saveFile(packed);
  }
}
