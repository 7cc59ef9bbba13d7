// What the buttons of a task do.

import { post } from "../host/api.js";
import { h } from "../ui/dom.js";
import { dialog } from "../ui/notices.js";
import { saveBatch, saveResult } from "./downloads.js";

/** Each action is `[icon, label, run]`. `page` has the canvas and the ways to other views. */
export function taskActions(tasks, page) {
  const ask = async (task, action, body) => tasks.put(await post(`tasks/${task.id}/${action}`, body));
  const control = (action) => (task) => ask(task, action);
  const applyHere = async (task, form = "picture") => {
    page.show("canvas");
    await ask(task, "apply", { into: { ...page.board.target(), as: form } });
    await page.reveal(tasks.byId.get(task.id));
  };
  const restart = (task) => {
    if (task.execution === "generated" || !task.done) return ask(task, "restart");
    const warning = h("p", {}, `What has been done of ${task.status.title} so far will be dropped.`);
    dialog("Restart from the beginning?", warning, "Restart", () => ask(task, "restart"));
  };
  return {
    abandon: ["close", "Remove", (task) => task.abandon()],
    dismiss: ["close", "Dismiss", (task) => tasks.dismiss(task)],
    first: ["first", "Move to the front", control("move")],
    pause: ["pause", "Pause", control("pause")],
    resume: ["play", "Resume", control("resume")],
    cancel: ["close", "Cancel", control("cancel")],
    retry: ["retry", "Retry", control("retry")],
    restart: ["restart", "Restart from the beginning", restart],
    apply: ["apply", "Add to the open canvas", applyHere],
    applyHere: ["apply", "Place on the open page", applyHere],
    applyAgain: ["redo", "Apply again", control("apply")],
    discard: ["trash", "Discard", control("discard")],
    undo: ["undo", "Undo", control("undo")],
    download: ["download", "Download", (task) => saveResult(tasks, task)],
    zip: ["zip", "Download its batch as a zip", saveBatch],
    view: ["visible", "View", (task) => page.view(task)],
    reveal: ["open", "Go to the result", (task) => page.reveal(task)],
  };
}
