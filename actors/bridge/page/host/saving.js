// Downloads. A link that fails says nothing, so each is asked for first, and a refusal is thrown like any other.

import { h } from "../ui/dom.js";
import { address, request } from "./api.js";

const BLOB_LIFE_MS = 60_000; // a browser may read it only after it has asked where to save it

const followLink = (href, name = "") => h("a", { href, download: name }).click();

/** A file that the host holds and names. It may be of any size, because the browser streams it to disk. */
export async function saveStored(route, query) {
  await request("GET", route, { query, read: "nothing" });
  followLink(address(route, query));
}

/** A picture that the host makes on request, and should make only once. */
export async function saveRendered(route, query, name) {
  const picture = await request("GET", route, { query, read: "blob" });
  // Without its type, an SVG can't be opened as a document of the page's origin.
  const url = URL.createObjectURL(new Blob([picture], { type: "application/octet-stream" }));
  followLink(url, name);
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFE_MS);
}

export const saveFile = (task) => saveStored(`tasks/${task.id}/file`);
