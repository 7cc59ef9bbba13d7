// A result in every format. An export is a task of its own, so it goes on if the tab is closed.

import { address, post } from "../host/api.js";
import { FORMATS, settingsIn } from "../host/declared.js";
import { saveFile } from "../tasks/actions.js";
import { fieldFor, valuesOf } from "../ui/controls.js";
import { download, h } from "../ui/dom.js";
import { dialog, menu, toast } from "../ui/notices.js";
import { stem } from "../ui/words.js";

async function startExport(tasks, task, settings) {
  const output = settings.format === "frames" ? `${stem(task.label) || task.id}-frames` : undefined;
  const started = await post("tasks", { kind: "export", after: task.id, settings, output, numbered: true });
  tasks.put(started);
  tasks.ending(started.id).then((ended) => {
    if (ended?.error) throw { ...ended.error, taskId: ended.id };
    if (ended?.execution !== "generated") return;
    if (output) toast(`The frames are in ${ended.outputs[0].path.replace(/\/[^/]*$/, "")}.`);
    else saveFile(ended);
  });
}

function exportWithOptions(tasks, task) {
  const settings = settingsIn("Output");
  const fields = settings.map(fieldFor);
  const offer = (format) => settings.forEach(({ formats }, index) => (fields[index].hidden = !formats.includes(format)));
  const onchange = ({ target }) => target.name === "format" && offer(target.value);
  offer(settings.find(({ name }) => name === "format").default);
  dialog("Export", h("div", { onchange }, fields), "Export", (entries) => {
    const taken = settings.filter(({ formats }) => formats.includes(entries.format));
    return startExport(tasks, task, { ...valuesOf(entries, taken), format: entries.format });
  });
}

export function downloadMenu(anchor, tasks, task) {
  const item = ({ name, title, purpose }) => [title, () => startExport(tasks, task, { format: name }), purpose];
  menu(anchor, [...FORMATS.map(item), null, ["With options…", () => exportWithOptions(tasks, task)]]);
}

export function downloadFrame(task, index, extension) {
  download(address(`tasks/${task.id}/frames/${index}.${extension}`), `${stem(task.label)}-${index + 1}.${extension}`);
}
