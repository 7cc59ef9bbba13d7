// From ordered files to the browser's downloads. Each is a task, so it goes on if the tab is closed.

import { get, post } from "../host/api.js";
import { saveFile, saveStored } from "../host/saving.js";
import { explain, toast } from "../ui/notices.js";
import { count, number, stem } from "../ui/words.js";
import { batchOf, detailOf, isOpen } from "./status.js";

/** A folder is written on the host, and downloaded as a zip. */
export const folderFor = (name, what) => ({ output: `${stem(name) || "untitled"}-${what}`, numbered: true });

export const saveBatch = (task) => saveStored(`batches/${encodeURIComponent(batchOf(task))}/file`);

/** Shows what the host had to say about these files, such as what it gave up to fit a size. */
function tellNotes(tasks) {
  const noted = tasks.filter((task) => task.notes.length);
  if (!noted.length) return;
  const text = `${noted[0].file_name}: ${explain({ message: noted[0].notes.join(" ") })}`;
  const rest = noted.length > 1 ? ` Under Tasks, ${count(noted.length - 1, "other file")} with notes.` : "";
  toast(text + rest, { lasting: true });
}

function progressOf(tasks) {
  const waiting = tasks.filter((task) => task && isOpen(task));
  if (!waiting.length) return "";
  if (tasks.length > 1) return `${number(tasks.length - waiting.length)} of ${count(tasks.length, "file")} done`;
  return detailOf(waiting[0]) || waiting[0].status.words;
}

/** The tasks that one order became: several for a TIFF of several pages. */
async function pagesOf(tasks, task) {
  for (const id of task.pages?.slice(1) ?? []) tasks.put(await get(`tasks/${id}`));
  return task.pages ?? [task.id];
}

/** Waits for the tasks, and downloads their one file, or their batch's zip. Throws the first failure. */
export async function saveWhenMade(tasks, accepted, onProgress) {
  const ids = (await Promise.all(accepted.map((task) => pagesOf(tasks, task)))).flat();
  const report = () => onProgress?.(progressOf(ids.map((id) => tasks.byId.get(id))));
  tasks.addEventListener("change", report);
  report();
  const ended = (await Promise.all(ids.map((id) => tasks.ending(id)))).filter(Boolean);
  tasks.removeEventListener("change", report);
  const made = ended.filter((task) => task.execution === "generated");
  if (made.length) await (ids.length > 1 ? saveBatch(made[0]) : saveFile(made[0]));
  tellNotes(made);
  const failed = ended.find((task) => task.error);
  const lack = made.length && made.length < ids.length ? `The zip has ${made.length} of ${ids.length} files.` : "";
  if (failed) throw { ...failed.error, message: `${lack} ${failed.error.message}`.trim(), taskId: failed.id };
  if (lack) toast(lack, { lasting: true });
}

export async function exportAndSave(tasks, task, settings, onProgress) {
  const folder = settings.format === "frames" && folderFor(task.label, "frames");
  const started = await post("tasks", { kind: "export", after: task.id, settings, ...folder });
  tasks.put(started);
  await saveWhenMade(tasks, [started], onProgress);
}

/** A task's own file. If a trace has none that the page may read, one is written with the settings that it was given. */
export async function saveResult(tasks, task) {
  try {
    if (task.file_name) return await saveFile(task);
  } catch (problem) {
    if (problem.code !== "outside_folders" || !task.has_drawing) throw problem;
  }
  const { writing } = await get(`tasks/${task.id}/reel`);
  return exportAndSave(tasks, task, { format: "svg", ...writing });
}
