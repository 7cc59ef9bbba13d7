// What the studio's buttons order from the host.

import { newKey, patiently, post } from "../host/api.js";
import { SETTINGS } from "../host/declared.js";
import { fitting, formatOf, only } from "../settings/fitting.js";
import { folderFor } from "../tasks/downloads.js";
import { keyInBatch } from "../tasks/status.js";
import { complain } from "../ui/notices.js";

const STILLS_GROUPS = ["Clip", "Pixels"];

/** A format that holds one picture takes the frame on show, and the rest of the clip is not traced. */
function settingsFor(source, shared) {
  const settings = { format: "svg", ...fitting({ ...shared, ...source.settings }, source.subject) };
  return source.isClip && formatOf(settings).is_still ? { ...settings, at: String(source.time) } : settings;
}

export function fileOrder(source, shared) {
  const settings = settingsFor(source, shared);
  return { settings, ...(settings.format === "frames" && folderFor(source.name, "frames")) };
}

/** Under a format that holds one picture, there would be nothing to play. */
export const playOrder = (source, shared) =>
  fileOrder(source, formatOf(shared).is_still ? { ...shared, format: "svg" } : shared);

/** It writes no file. Cells can't move, so of a clip they take the frame on show. */
export function canvasOrder(source, shared, into) {
  const isOneFrame = source.isClip && into.as === "shapes";
  const own = isOneFrame ? { ...source.settings, at: String(source.time) } : source.settings;
  const settings = fitting({ ...shared, ...own, format: "svg" }, source.subject);
  return { settings: only(settings, (name) => name !== "format" && name !== "max_bytes"), into };
}

export function stillsOrder(source, shared) {
  const isSampling = (name) => STILLS_GROUPS.includes(SETTINGS.find((setting) => setting.name === name).group);
  const settings = only(fitting({ ...shared, ...source.settings, format: "svg" }, source.subject), isSampling);
  return { kind: "frames", settings, ...folderFor(source.name, "stills") };
}

/** Sends one order for each source, as a batch. Resolves to the tasks, without those that were not accepted. */
export async function sendBatch({ tasks, outbox }, sources, orderOf) {
  const batch = newKey();
  const submit = async (source, order) => {
    if (source.upload) return outbox.send(source.upload.held(), order);
    const task = await patiently(() => post("tasks", { ...source.input, ...order })).catch((problem) => {
      if (!source.noteIfGone(problem)) throw problem;
      complain(source.problem);
    });
    if (!task) return undefined;
    tasks.put(task);
    return task;
  };
  const send = (source, index) => {
    const sending = submit(source, { ...orderOf(source), key: keyInBatch(batch, index, sources.length) });
    source.update({ isOrdered: true });
    // A file whose order comes to nothing has yet to be dealt with.
    const ending = sending.then((task) => task && tasks.ending(task.id)).catch(() => null);
    ending.then((task) => task?.execution === "generated" || source.update({ isOrdered: false }));
    return sending;
  };
  const accepted = (await Promise.all(sources.map(send))).filter(Boolean);
  const refused = [...tasks.byId.values()].find((task) => task.id.startsWith(`${batch}/`) && task.error);
  return { accepted, refusal: refused && { ...refused.error, taskId: refused.id } };
}
