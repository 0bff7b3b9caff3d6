// What an import of dates and titles would do, for the user to approve.

import { count } from "./api.js";
import { Refusal, approve } from "./ask.js";

const MOST_LISTED = 200;

/** @param {object} change @returns {string} */
function describe({ path, old_aired, aired, old_title, title, overrides }) {
  const parts = [
    aired !== old_aired && `${old_aired || "no date"} → ${aired || "no date"}`,
    title !== old_title && `${old_title || "no title"} → ${title || "no title"}`,
  ];
  return `${path.split(/[\\/]/).pop()}: ${parts.filter(Boolean).join(", ") || aired}${overrides ? " (replaces a correction)" : ""}`;
}

/** @param {string[]} lines @returns {string[]} */
const shortened = (lines) => lines.length > MOST_LISTED ? [...lines.slice(0, MOST_LISTED), `and ${lines.length - MOST_LISTED} more`] : lines;

/** @param {object} dryRun @returns {Promise<unknown>} */
export function approveDates({ changes, refused, date_column, title_column, unused_columns }) {
  const notes = [
    date_column ? `Dates are read from the column “${date_column}”.` : "No column has dates.",
    title_column && `Titles are read from the column “${title_column}”.`,
    unused_columns.length > 0 && `Not read: ${unused_columns.join(", ")}.`,
    ...shortened(refused),
  ].filter(Boolean);
  if (changes.length === 0) throw new Refusal(["The file would change nothing.", ...notes].join("\n"));
  // What a person entered before is at stake, so it must not be cut from a long list.
  const listed = changes.toSorted((a, b) => b.overrides - a.overrides).map(describe);
  return approve(`Correct ${count(changes.length, "row")}?`, [...notes, "", ...shortened(listed)], "Correct");
}
