// A result in every format. An export is a task of its own, so it goes on if the tab is closed.

import { address, post } from "../host/api.js";
import { saveFile } from "../tasks/actions.js";
import { download, field, h, select } from "../ui/dom.js";
import { dialog, menu, toast } from "../ui/notices.js";
import { stem } from "../ui/words.js";

const FORMATS = {
  svg: ["SVG", "for any editor or page"],
  html: ["HTML", "a player in one file"],
  lottie: ["Lottie", "for apps"],
  mp4: ["MP4", "video"],
  webm: ["WebM", "video with transparency"],
  gif: ["GIF", ""],
  bundle: ["Bundle", "a zip of SVG frames"],
  frames: ["Folder of frames", "saved on the host"],
};
const VIDEO = ["mp4", "webm", "gif"];

async function startExport(tasks, task, settings) {
  const output = settings.format === "frames" ? `${stem(task.label) || task.id}-frames` : undefined;
  const started = await post("tasks", { kind: "export", after: task.id, settings, output });
  tasks.put(started);
  tasks.ending(started.id).then((ended) => {
    if (ended?.error) throw ended.error;
    if (ended?.execution !== "generated") return;
    if (output) toast(`The frames are in ${ended.outputs[0].path.replace(/\/[^/]*$/, "")}.`);
    else saveFile(ended);
  });
}

function exportWithOptions(tasks, task) {
  const names = Object.fromEntries(Object.entries(FORMATS).map(([format, [name]]) => [format, name]));
  const fields = [
    field("Format", select({ name: "format" }, names)),
    field("Width, or a video's longer side", h("input", { name: "extent", placeholder: "as traced; or 80mm, 1080p" })),
    field("Fit in", h("input", { name: "max_bytes", placeholder: "any size; or 500kB" })),
    h("label", { class: "check" }, h("input", { type: "checkbox", name: "draw_on" }), "Draw it on, stroke by stroke"),
  ];
  dialog("Export", h("div", {}, fields), "Export", ({ format, extent, max_bytes, draw_on }) => {
    const settings = { format, max_bytes: max_bytes || null, draw_on: Boolean(draw_on) };
    return startExport(tasks, task, { ...settings, [VIDEO.includes(format) ? "size" : "width"]: extent || null });
  });
}

export function downloadMenu(anchor, tasks, task) {
  const item = ([format, [name, hint]]) => [name, () => startExport(tasks, task, { format }), hint];
  menu(anchor, [...Object.entries(FORMATS).map(item), null, ["With options…", () => exportWithOptions(tasks, task)]]);
}

export function downloadFrame(task, index, extension) {
  download(address(`tasks/${task.id}/frames/${index}.${extension}`), `${stem(task.label)}-${index + 1}.${extension}`);
}
