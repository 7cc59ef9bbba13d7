// The list of keys.

import { h } from "./dom.js";
import { dialog } from "./notices.js";

const KEYS = {
  Anywhere: [
    ["Add files", "O"],
    ["Paste a picture", "Ctrl V"],
    ["Studio, result, canvas", "S R C"],
    ["Tasks", "T"],
    ["Search tasks", "/"],
    ["Zoom, fit, actual size", "+ − 0 1"],
  ],
  Canvas: [
    ["Next, previous shape", "N P"],
    ["Move (Shift: further)", "← → ↑ ↓"],
    ["Resize", "Alt ← → ↑ ↓"],
    ["Edit the label", "Enter"],
    ["Draw or redirect an arrow (Shift: its tail)", "A"],
    ["Delete", "Del"],
    ["Duplicate", "Ctrl D"],
    ["Undo (Shift: redo)", "Ctrl Z"],
    ["Save as", "Ctrl S"],
  ],
  "Studio and result": [
    ["Download", "Ctrl Enter"],
    ["Outlines and nodes", "Y"],
    ["Play or pause", "Space"],
    ["Step a frame", ", ."],
    ["Mute", "M"],
  ],
  Tasks: [
    ["Choose", "↑ ↓"],
    ["Go to the result", "Enter"],
    ["Pause or resume", "Space"],
    ["Reorder", "Alt ↑ ↓"],
    ["Cancel", "Del"],
  ],
  "A page's tab": [
    ["Reorder", "Alt ← →"],
    ["Rename", "F2"],
  ],
};

export function showHelp() {
  const row = ([what, keys]) => [
    h("dt", {}, what),
    h(
      "dd",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
  ];
  const section = ([title, rows]) => h("section", {}, h("h3", {}, title), h("dl", {}, rows.flatMap(row)));
  dialog("Keys", h("div", { class: "keys" }, Object.entries(KEYS).map(section)), "Close");
}
