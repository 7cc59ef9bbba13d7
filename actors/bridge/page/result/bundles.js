// A bundle that was downloaded earlier holds a whole result, so it can be opened without its source.

import { Upload } from "../host/upload.js";

const FIRST_MEMBER = "manifest.json"; // of a bundle. A canvas's pack has none of that name.
const NAME_OFFSET = 30; // of the first member's name, in any zip

export const mayBeBundle = (file) => /\.zip$/i.test(file.name);

export async function isBundle(file) {
  return (await file.slice(NAME_OFFSET, NAME_OFFSET + FIRST_MEMBER.length).text()) === FIRST_MEMBER;
}

export async function openBundle(page, file) {
  const task = await page.outbox.send(new Upload(file), { kind: "export", settings: { format: "svg" } });
  if (task) page.view(task);
}
