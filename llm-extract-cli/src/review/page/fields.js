// Draws the list of fields.

import { byId, commandButton, counted, element } from "./dom.js";
import { LOW_CONFIDENCE, surenessOf } from "./entries.js";
import { asText, isSame } from "./json.js";

/** @import { Review } from "./review.js" */
/** @import { Entry, Note } from "./types.js" */

/** A long list is drawn this many entries at a time. */
const ENTRIES_AT_ONCE = 400;

/** @param {Review} review */
export function drawFields(review) {
  const { entries, cursor } = review;
  const start = cursor - (cursor % ENTRIES_AT_ONCE);
  const end = Math.min(start + ENTRIES_AT_ONCE, entries.length);
  const lines = entries.slice(start, end).map((_, offset) => entryLine(review, start + offset));
  if (start > 0) lines.unshift(jumpLine(start - 1, `${counted(start, "line")} above`));
  if (end < entries.length)
    lines.push(jumpLine(end, `${counted(entries.length - end, "line")} below`));
  byId("fields").replaceChildren(...lines);

  const current = byId("current");
  current.scrollIntoView({ block: "nearest" });
  const editor = document.getElementById("editor");
  (editor ?? current).focus({ preventScroll: true });
  if (editor instanceof HTMLTextAreaElement) editor.select();
}

/**
 * @param {number} index
 * @param {string} words
 */
function jumpLine(index, words) {
  const line = element("li", "jump", words);
  line.dataset.entry = String(index);
  return line;
}

/**
 * @param {Review} review
 * @param {number} index
 */
function entryLine(review, index) {
  const [entry, isCurrent] = [review.entries[index], index === review.cursor];
  const note = review.draft.notes[entry.key] ?? {};
  const editing = isCurrent ? review.editing : undefined;
  const problem = editing?.refusal ?? review.problems.get(entry.key);
  const description = isCurrent && review.schemas.shape(entry.schema, entry.value).description;
  const isUnsure = surenessOf(note) < LOW_CONFIDENCE;
  const line = element(
    "li",
    `entry ${entry.kind} ${problem ? "broken" : (note.status ?? (isUnsure ? "unsure" : ""))}`,
    element("span", "name", entry.name),
    editing ? editorFor(review, entry, editing.text) : valueOf(entry),
    badgeOf(note),
    note.status === "corrected" && entry.kind === "field" && formerValue(note),
    ...(note.reasons ?? []).map((reason) => element("p", "reason", reason)),
    problem && element("p", "problem", problem),
    description && element("p", "hint", description),
    isCurrent && actionsFor(entry, Boolean(editing)),
  );
  line.dataset.entry = String(index);
  line.dataset.path = entry.key.replace(/^\./, "");
  line.style.setProperty("--depth", String(entry.steps.length - review.entries[0].steps.length));
  if (isCurrent) Object.assign(line, { id: "current", tabIndex: 0, ariaCurrent: "true" });
  return line;
}

/** @param {Entry} entry */
function valueOf({ kind, value }) {
  if (value === null) return element("span", "value empty", "empty");
  if (Array.isArray(value)) return element("span", "value empty", counted(value.length, "row"));
  return element("bdi", "value", kind === "field" && asText(value));
}

/** @param {Note} note */
function formerValue({ was = null }) {
  return element("p", "hint", "Was ", was === null ? "empty" : element("del", "", asText(was)));
}

/** @param {Note} note */
function badgeOf({ status, confidence }) {
  if (status) return element("span", "badge", status === "accepted" ? "✓ accepted" : "✓ corrected");
  if (confidence === undefined) return element("span", "");
  // Rounded down, so that nothing short of certain reads as 100%.
  const badge = element("span", "badge", `${Math.floor(confidence * 100 + 1e-9)}%`);
  badge.title = "Confidence";
  return badge;
}

/**
 * @param {Review} review
 * @param {Entry} entry
 * @param {string} text
 */
function editorFor(review, entry, text) {
  const choices = review.schemas.choices(entry.schema);
  const editor = choices ? element("select", "value") : element("textarea", "value", text);
  if (choices && editor instanceof HTMLSelectElement) {
    editor.append(...choices.map((choice) => new Option(asText(choice), JSON.stringify(choice))));
    editor.size = Math.max(2, Math.min(choices.length, 8));
    editor.selectedIndex = Math.max(
      0,
      choices.findIndex((choice) => isSame(choice, entry.value)),
    );
  }
  return Object.assign(editor, {
    id: "editor",
    ariaLabel: entry.name,
    spellcheck: false,
    dir: "auto",
  });
}

/**
 * @param {Entry} entry
 * @param {boolean} isEditing
 */
function actionsFor({ kind, steps }, isEditing) {
  if (isEditing) {
    const buttons = [
      commandButton("apply", "Apply", "↵"),
      commandButton("cancel", "Cancel", "Esc"),
    ];
    return element("div", "actions", ...buttons);
  }
  const isInRow = steps.some((step) => typeof step === "number");
  return element(
    "div",
    "actions",
    commandButton("accept", "Accept", "A"),
    commandButton("edit", "Edit", "E"),
    kind === "field" && commandButton("take", "From text", "T"),
    kind !== "row" && commandButton("clear", "Clear", "X"),
    (kind === "list" || isInRow) && commandButton("addRow", "Add row", "+"),
    isInRow && commandButton("removeRow", "Remove row", "−"),
  );
}
