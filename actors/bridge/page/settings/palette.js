// Fills in Palette from a file, which the host reads as the command line would.

import { request } from "../host/api.js";
import { h, iconButton } from "../ui/dom.js";
import { explain } from "../ui/notices.js";

export function paletteOpener(form) {
  const take = async (file) => {
    try {
      const { colors } = await request("POST", "settings/palette", { query: { name: file.name }, body: file });
      form.set({ palette: colors });
    } catch (problem) {
      form.field("palette").mark(explain(problem));
    }
  };
  const pick = () => {
    const picker = h("input", { type: "file", onchange: () => take(picker.files[0]) });
    picker.click();
  };
  return iconButton("other", "Take the colours from a file", pick, { class: "plain in-field" });
}
