// A picture or a clip in the studio.

import { patiently, post } from "../host/api.js";
import { Upload } from "../host/upload.js";
import { local } from "../host/workers.js";
import { imageOf } from "../ui/compare.js";
import { baseName } from "../ui/words.js";

const THUMBNAIL_PX = 512;

/** Fires "change" as its upload, thumbnail and facts arrive. `input` is then how an order names it. */
export class Source extends EventTarget {
  settings = {};
  time = 0;

  static ofFile(file) {
    const upload = new Upload(file);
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

  static ofTask(task) {
    return new Source(baseName(task.label), Promise.resolve({ input_of: task.id }));
  }

  constructor(name, input) {
    super();
    this.name = name;
    input.then((ready) => this.#probe(ready)).catch((problem) => this.update({ problem }));
  }

  get isClip() {
    return this.info?.kind === "clip";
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
    const [numerator, denominator = 1] = (result.duration ?? "0").split("/");
    this.update({ info: { ...result, seconds: numerator / denominator } });
  }
}
