// The part of a sidebar that is about the file to download: its format, and the options that fit it.

import { settingsIn } from "../host/declared.js";
import { h } from "../ui/dom.js";
import { formatOf } from "./fitting.js";

const ELSEWHERE = ["format", "recolor"]; // beside the Download button, and under the swatches

export function fileOptions(form) {
  const heading = h("p", { class: "format-heading" });
  const describe = () => {
    const { title, purpose } = formatOf(form.typed);
    heading.replaceChildren(h("strong", {}, title), " ", h("small", {}, purpose));
  };
  form.addEventListener("input", describe);
  describe();
  const settings = settingsIn("Output").filter(({ name }) => !ELSEWHERE.includes(name));
  const flagsLast = settings.toSorted((one, other) => (one.type === "flag") - (other.type === "flag"));
  return [heading, form.grid(flagsLast.map(({ name }) => name))];
}
