// What stands in for the page while the host does not accept its token.

import { access, sessionName } from "../host/api.js";
import { ADDRESS_COMMAND } from "../host/declared.js";
import { h, withCommands } from "./dom.js";

// Only a tab with the workspace's own token knows the command. Anyone else must not be sent that token.
const WAY_BACK = ADDRESS_COMMAND
  ? `Open the address that the host printed when it started. \`${ADDRESS_COMMAND}\` prints it again.`
  : "Ask whoever gave you the link for a new one, which they make with `ops token`.";

export function clearWhileLockedOut() {
  let away = [];
  const notice = h("div", { class: "invitation locked-out", role: "alert" }, [
    h("h2", {}, `Your access to the session “${sessionName}” has ended`),
    h("p", {}, withCommands(`Its token has expired or been revoked. ${WAY_BACK}`)),
    h("p", {}, "Uploads and edits that were on their way are kept, and go on once you are back in."),
  ]);
  access.addEventListener("lost", () => {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    away = [...document.body.children].filter((part) => !part.matches("dialog, .popover"));
    document.body.replaceChildren(notice);
  });
  access.addEventListener("regained", () => document.body.replaceChildren(...away));
}
