// What a task's two states mean to a person, and what can be done next.

import { storageKey } from "../host/api.js";
import { FORMATS } from "../host/declared.js";
import { explain } from "../ui/notices.js";
import { baseName, count, moment, number, size } from "../ui/words.js";

// A status: its words, the filter that it falls under, and its actions. They stand against the right edge, where
// Resume must take the place of Pause.
const STATUSES = {
  uploading: ["Uploading", "active", ["abandon"]],
  refused: ["Not accepted", "attention", ["abandon"]],
  queued: ["Queued", "active", ["first", "pause", "cancel"]],
  preparing: ["Preparing", "active", ["pause", "cancel"]],
  running: ["Running", "active", ["pause", "cancel"]],
  stopping: ["Stopping", "active", []],
  unknown: ["No contact", "active", []],
  paused: ["Paused", "active", ["restart", "resume", "cancel"]],
  interrupted: ["Interrupted", "attention", ["restart", "retry", "cancel"]],
  failed: ["Failed", "attention", ["restart", "retry", "dismiss"]],
  dismissed: ["Failed", "done", ["restart", "retry"]],
  canceled: ["Canceled", "done", ["restart", "retry"]],
  computed: ["Computed", "done", ["apply", "restart", "zip", "view", "download"]],
  pending: ["Placing", "active", ["discard", "view"]],
  waiting: ["Waiting", "attention", ["applyHere", "discard", "view", "download"]],
  placed: ["Placed", "done", ["undo", "restart", "view", "reveal", "download"]],
  conflict: ["Conflict", "attention", ["applyAgain", "applyHere", "discard", "view", "download"]],
  missing: ["Missing", "attention", ["applyAgain", "dismiss", "view", "download"]],
  undone: ["Undone", "done", ["applyAgain", "discard", "view", "download"]],
  deleted: ["Deleted", "done", ["applyAgain", "discard", "view", "download"]],
  discarded: ["Discarded", "done", ["restart"]],
};
const IN_THE_HOSTS_HANDS = ["queued", "preparing", "running", "stopping", "pending"];
const BY_DELIVERY = { none: "computed", applied: "placed" };
const STEPS = { trace: "Frame", fit: "Frame", frames: "Still", write: "Writing", show: "Preparing for the canvas" };
const FILM = /\.(mp4|m4v|mov|webm|mkv|avi|gif|ts|mts|mpe?g|ogv|wmv|flv)$/i;

/** A result that is put back and goes missing again asks for attention again. */
export const dismissalKey = (task) =>
  storageKey("dismissed", task.id, task.generation, ...(task.execution === "failed" ? [] : [task.sequence]));
const isDismissed = (task) => Boolean(localStorage.getItem(dismissalKey(task)));

/** The host zips the tasks whose keys begin with one batch's name. It adds to the key of a TIFF's page. */
export const keyInBatch = (batch, index, total) => `${batch}/${index + 1} of ${total}`;
export const batchOf = (task) => task.key?.match(/^([^/]+)\/\d+ of \d+/)?.[1];

function nameOf(task) {
  if (task.stopping) return "stopping";
  if (task.execution === "failed" && isDismissed(task)) return "dismissed";
  if (task.execution === "interrupted" && !task.ended) return "queued"; // the host takes it up again by itself
  if (task.execution !== "generated") return task.execution;
  if (task.delivery === "pending" && task.placement.reason) return "waiting";
  // Only the user knows whether another editor deleted it on purpose, or saved an older copy over it.
  if (task.delivery === "conflict" && task.placement.vanished) return isDismissed(task) ? "deleted" : "missing";
  if (task.delivery === "undone" && task.placement.reason) return "deleted";
  return BY_DELIVERY[task.delivery] ?? task.delivery;
}

function sortOf(task) {
  if (task.kind === "frames" || task.kind === "poster") return "stills";
  const isTraced = ["trace", "fit", "unbundle"].includes(task.kind);
  if (task.file_name && (task.after || !isTraced)) return "export";
  if (!isTraced) return task.kind === "write" ? "export" : "other";
  return (task.sequence > 0 && task.total ? task.total > 1 : FILM.test(task.label)) ? "video" : "image";
}

/** Without a connection, nobody knows whether a task that was under way still is. */
export function statusOf(task, isConnected) {
  const told = nameOf(task);
  const name = !isConnected && IN_THE_HOSTS_HANDS.includes(told) ? "unknown" : told;
  const [words, group, offered] = STATUSES[name];
  const sort = sortOf(task);
  const isTrace = task.has_drawing && sort !== "export";
  const needs = {
    apply: isTrace,
    view: isTrace || task.kind === "frames",
    download: isTrace || task.file_name,
    zip: task.file_name && batchOf(task) && !task.key.endsWith(" of 1"),
  };
  const actions = offered.filter((action) => !(action in needs) || needs[action]);
  // A restart leaves the earlier result on the canvas, whatever becomes of the new run.
  if (task.delivery === "applied" && name !== "placed") actions.push("undo");
  const problem = task.error ?? task.placement?.reason ?? (name === "interrupted" ? unknownOutcome(task) : null);
  const title = sort === "export" && task.file_name ? task.file_name : baseName(task.label) || task.kind;
  return {
    name,
    words,
    group,
    actions,
    problem: ["dismissed", "deleted"].includes(name) ? null : problem,
    sort,
    title,
  };
}

const unknownOutcome = (task) => ({
  message: `${task.note} It may or may not have run.`,
  remedy: "Retry it if that is safe.",
});

export const isOpen = (task) => task.status.group === "active";

/** From 0 to 1, or null while nobody knows. */
export function fractionOf(task) {
  const { done, total } = task.step_progress ?? task;
  return total ? done / total : null;
}

/** What tells two tasks of one name apart. */
export function factsOf({ submitted_at, file_format, file_bytes }) {
  const format = FORMATS.find(({ name }) => name === file_format)?.title ?? file_format?.toUpperCase();
  return [moment(submitted_at), format, file_bytes && size(file_bytes)].filter(Boolean).join(" · ");
}

/** What stands in a task's way, or else what the host had to say about its file. */
export function remarkOf({ status: { problem }, notes = [], label }) {
  return explain(problem ?? { message: notes.join(" ") }).replace(`${label}: `, "");
}

/** Everything that a task's row says. */
export const textOf = (task) =>
  [task.status.title, task.status.words, detailOf(task), factsOf(task), remarkOf(task)].join("\n");

export function detailOf(task) {
  const { name, sort } = task.status;
  if (name === "dismissed") return task.error.message.replace(`${task.label}: `, "");
  if (name === "uploading") return `${size(task.done)} of ${size(task.total)}`;
  if (task.execution !== "generated") {
    const { done, total } = task.step_progress ?? (task.step === task.kind ? task : {});
    const step = STEPS[task.step] ?? "Step";
    if (total > 1) return `${step} ${number(done)} of ${number(total)}`;
    return name === "running" && task.step !== task.kind ? step : explain({ message: task.note });
  }
  if (task.placement && task.delivery !== "none") return baseName(task.placement.canvas);
  if (task.outputs.length) return task.outputs[0].path.replace(/\/manifest\.json$/, "/").replace(/^.*\/(?=.)/, "");
  return sort === "video" ? count(task.total, "frame") : "";
}
