// The part of a source that is in view, as a value for Crop.

import { clamp } from "../ui/dom.js";

/** `traced` is the preview on show, which may be cropped and scaled already. Undefined if none of it is in view. */
export function cropToView(viewport, traced, info) {
  const [left, top, width] = traced.crop?.match(/\d+/g).map(Number) ?? [0, 0, info.width];
  const [x, y, across, down] = viewport.visible;
  const pixel = (value, side) => Math.round((clamp(value, 0, side) * width) / traced.width);
  const [x0, x1] = [x, x + across].map((value) => pixel(value, traced.width));
  const [y0, y1] = [y, y + down].map((value) => pixel(value, traced.height));
  return x1 > x0 && y1 > y0 ? [left + x0, top + y0, x1 - x0, y1 - y0] : undefined;
}
