// A picture or a clip in the studio.

import { patiently, post } from "../host/api.js";
import { local } from "../host/workers.js";
import { imageOf } from "../ui/compare.js";
import { baseName, fraction } from "../ui/words.js";

const THUMBNAIL_PX = 512;

/** Fires "change" as its upload, thumbnail and facts arrive. `input` is then how an order names it. */
export class Source extends EventTarget {
  settings = {}; // those that are this file's own
  time = 0; // the moment of a clip that is previewed
  beginning = 0; // of a clip's job. While it is null, the first one leaves `time` as it is.
  isOrdered = false;

  static ofUpload(upload) {
    const { file } = upload;
    const source = new Source(
      file.name,
      upload.done.then((id) => ({ upload: id })),
    );
    source.upload = upload;
    upload.addEventListener("progress", () => source.update({}));
    local.start({ job: "thumbnail", file, side: THUMBNAIL_PX }).then(async ({ state, value }) => {
      // For a clip, or a format that only the host reads, the first preview stands in.
      if (state === "result") source.update({ thumbnail: await imageOf(value.blob), glimpse: value });
    });
    return source;
  }

  static ofTask(task, time) {
    return Source.ofStored({ name: baseName(task.label), input: { input_of: task.id }, time, beginning: null });
  }

  /** From what `toJSON` gave. The host still has the file. */
  static ofStored({ name, ...rest }) {
    return Object.assign(new Source(name, Promise.resolve(rest.input)), rest);
  }

  constructor(name, input) {
    super();
    this.name = name;
    input.then((ready) => this.#probe(ready)).catch((problem) => this.noteIfGone(problem) || this.update({ problem }));
  }

  get isClip() {
    return this.info?.kind === "clip";
  }

  /** What its settings must fit, once that is known. */
  get subject() {
    return this.info ? { isClip: this.isClip, pages: this.info.pages ?? 1 } : null;
  }

  toJSON() {
    const { name, input, settings, time, beginning, isOrdered } = this;
    return { name, input, settings, time, beginning, isOrdered };
  }

  /** The preview goes to where the job begins, whenever that changes. */
  beginAt(seconds) {
    if (this.beginning !== null && seconds !== this.beginning) this.time = seconds;
    this.beginning = seconds;
  }

  /** Whether a refusal means that the upload has expired, or the task has been cleaned away. */
  noteIfGone({ code }) {
    if (!["no_such_upload", "no_such_task"].includes(code)) return false;
    this.update({ problem: { code, message: `The host no longer has ${this.name}.`, remedy: "Add the file again." } });
    return true;
  }

  update(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
  }

  async #probe(input) {
    this.update({ input });
    const order = { ...input, kind: "probe", listed: false, first: true };
    const { result, error } = await patiently(() => post("tasks", order, { wait: 600 }));
    if (!result) throw error;
    this.update({ info: { ...result, seconds: fraction(result.duration ?? 0) } });
  }
}
