// What a first visit opens on.

import { button, h } from "../ui/dom.js";

const STEPS = [
  ["Pick", "a logo, a drawing, a photo, a GIF or a video"],
  ["Compare", "before and after, and adjust"],
  ["Download", "SVG, PDF, DXF, Lottie and more"],
];

export function invitation(onPick, onSettings) {
  const step = ([verb, rest]) => h("li", {}, h("strong", {}, verb), h("span", {}, rest));
  return h("div", { class: "invitation welcome" }, [
    h("div", { class: "drop-zone" }, [
      h("img", { src: "welcome.svg", alt: "", width: 200, height: 84 }),
      h("h2", {}, "Turn pictures and clips into vector art"),
      h("p", {}, "Drop or paste files here: one, or a whole batch."),
      button("Choose files", onPick, { class: "primary" }),
    ]),
    h("ol", {}, STEPS.map(step)),
    button("Settings", onSettings, { icon: "adjust", class: "plain" }),
  ]);
}
