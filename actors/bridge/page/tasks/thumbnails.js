// Small pictures of results, asked for one at a time, and only for rows that are still in view.

import { address } from "../host/api.js";
import { loadImage } from "../ui/compare.js";

const SETTLE_MS = 200;
const MAX_KEPT = 300;

const kept = new Map();
let queue = Promise.resolve();

export function showThumbnail(holder, task) {
  const key = `${task.id}/${task.generation}`;
  if (kept.has(key)) return holder.replaceChildren(kept.get(key));
  const load = async () => {
    if (!holder.isConnected || document.hidden) return;
    const image = kept.get(key) ?? (await loadImage(address(`tasks/${task.id}/picture.png`, { size: 88 })));
    kept.set(key, image);
    if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value);
    holder.replaceChildren(image);
  };
  setTimeout(() => (queue = queue.then(load).catch(() => {})), SETTLE_MS); // without one, the row keeps its icon
}
