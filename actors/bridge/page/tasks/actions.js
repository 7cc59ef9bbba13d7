// What the buttons of a task do.

import { address, post } from "../host/api.js";
import { download } from "../ui/dom.js";

export const saveFile = (task) => download(address(`tasks/${task.id}/file`));

/** Each action is `[icon, label, run]`. `page` has the canvas and the ways to other views. */
export function taskActions(tasks, page) {
  const ask = async (task, action, body) => tasks.put(await post(`tasks/${task.id}/${action}`, body));
  const control = (action) => (task) => ask(task, action);
  const applyHere = async (task) => {
    page.show("canvas");
    await ask(task, "apply", { into: page.board.target() });
    await page.reveal(tasks.byId.get(task.id));
  };
  return {
    abandon: ["close", "Remove", (task) => task.abandon()],
    dismiss: ["close", "Dismiss", (task) => tasks.dismiss(task)],
    first: ["first", "Move to the front", control("move")],
    pause: ["pause", "Pause", control("pause")],
    resume: ["play", "Resume", control("resume")],
    cancel: ["close", "Cancel", control("cancel")],
    retry: ["retry", "Retry", control("retry")],
    restart: ["restart", "Restart from the beginning", control("restart")],
    apply: ["apply", "Add to the open canvas", applyHere],
    applyHere: ["apply", "Place on the open page", applyHere],
    applyAgain: ["redo", "Apply again", control("apply")],
    discard: ["trash", "Discard", control("discard")],
    undo: ["undo", "Undo", control("undo")],
    download: ["download", "Download", saveFile],
    view: ["visible", "View", (task) => page.view(task)],
    reveal: ["open", "Go to the result", (task) => page.reveal(task)],
  };
}
