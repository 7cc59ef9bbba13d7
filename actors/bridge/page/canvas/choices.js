// What the banner says and offers when the host has refused an edit, an undo or a redo.

import { button, h, withCommands } from "../ui/dom.js";
import { baseName, count } from "../ui/words.js";
import { causeOf } from "./names.js";
import { onCopies, overTheirs } from "./resolutions.js";

const CLASHES = ["canvas_conflict", "node_missing"];
const CLASHES_OF_A_TRACE = [...CLASHES, "page_missing"];

const statement = (headline, cause) => h("p", {}, h("strong", {}, headline), withCommands(` ${cause}`));

/** The file has the other side, and the refused edit stays here until its author decides. */
export function refusedEdit({ edits, sheet }, refused) {
  const choice = (label, edit) => button(label, (event) => event.detail < 2 && edits.decide(refused, edit));
  const more = edits.refused.length > 1 ? ` (${edits.refused.length - 1} more after this.)` : "";
  const headline = `Not saved: ${refused.title}.`;
  if (!(refused.order ? CLASHES_OF_A_TRACE : CLASHES).includes(refused.problem.code)) {
    // It keeps its revision, so that whatever has been saved in the meantime is still a conflict.
    const again = refused.problem.code === "overwritten" ? "Apply again" : "Try again";
    const cause = causeOf(sheet, refused.problem);
    return [statement(headline, cause + more), choice(again, refused), choice("Give it up", null)];
  }
  const both = onCopies(sheet, refused);
  return [
    statement(headline, `What it changes was edited or deleted elsewhere in the meantime.${more}`),
    both && choice("Keep both", both),
    sheet.view && choice("Use mine", overTheirs(sheet, refused)),
    choice("Use theirs", null),
  ];
}

export function refusedOnAnother(board, path, amount) {
  const headline = `${count(amount, "edit")} not saved in ${baseName(path)}.`;
  return [statement(headline, ""), button("Open that canvas", () => board.open(path))];
}

/** The step stays next in line, so that the same key never reaches past it unasked. */
export function blockedStep({ edits, sheet }, { verb, step, problem }) {
  return [
    statement(`Can't ${verb} ${step.title ?? "the last edit"}.`, causeOf(sheet, problem)),
    button("Skip this step", () => edits.unblock({ skip: true })),
    button("Close", () => edits.unblock({ skip: false })),
  ];
}
