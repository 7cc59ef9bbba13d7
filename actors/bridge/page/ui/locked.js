// What stands in for the page while the host does not accept its token.

import { access, sessionName } from "../host/api.js";
import { h } from "./dom.js";

export function clearWhileLockedOut() {
  let away = [];
  const notice = h("div", { class: "invitation locked-out", role: "alert" }, [
    h("h2", {}, `Your access to the session “${sessionName}” has ended`),
    h("p", {}, "Its token has expired or been revoked. Open a new link: `ops address` prints one on the host."),
    h("p", {}, "Uploads and edits that were on their way are kept, and go on once you are back in."),
  ]);
  access.addEventListener("lost", () => {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    away = [...document.body.children].filter((part) => !part.matches("dialog, .popover"));
    document.body.replaceChildren(notice);
  });
  access.addEventListener("regained", () => document.body.replaceChildren(...away));
}
