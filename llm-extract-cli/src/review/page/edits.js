// The corrections that a person can make. Each returns a new draft, so that it can be undone.

import { isSame, keyOf, partAt, withPart } from "./json.js";

/** @import { Draft, Json, Note, Span, Steps } from "./types.js" */

/**
 * @param {Draft} draft
 * @param {Steps} steps
 * @returns {Draft}
 */
export function accepted({ value, notes }, steps) {
  const key = keyOf(steps);
  return { value, notes: { ...notes, [key]: { status: "accepted", ...notes[key] } } };
}

/**
 * Replaces a part. The old evidence and the notes inside that part no longer apply.
 * @param {Draft} draft
 * @param {Steps} steps
 * @param {Json | undefined} part `undefined` leaves the key out.
 * @param {Span} [span] Where the new value was selected.
 * @returns {Draft}
 */
export function corrected(draft, steps, part, span) {
  const [key, old] = [keyOf(steps), partAt(draft.value, steps)];
  const value = withPart(draft.value, steps, part);
  if (!span && isSame(old, part ?? null)) return accepted({ ...draft, value }, steps);

  const note = draft.notes[key] ?? {};
  const was = note.status === "corrected" ? (note.was ?? null) : old;
  const status = isSame(was, part ?? null) ? "accepted" : "corrected";
  const isInside = (/** @type {string} */ other) =>
    other.startsWith(`${key}.`) || other.startsWith(`${key}[`);
  const others = Object.entries(draft.notes).filter(([other]) => !isInside(other));
  return { value, notes: { ...Object.fromEntries(others), [key]: { ...note, span, status, was } } };
}

/**
 * Removes `count` rows of a list at `index`, and puts `rows` there. Notes move with their rows.
 * @param {Draft} draft
 * @param {Steps} steps Where the list is.
 * @param {number} index
 * @param {number} count
 * @param {Json[]} rows
 * @returns {Draft}
 */
export function spliced(draft, steps, index, count, rows) {
  const [list, prefix] = [partAt(draft.value, steps), `${keyOf(steps)}[`];
  /** @type {Record<string, Note>} */
  const notes = {};
  for (const [key, note] of Object.entries(draft.notes)) {
    const row = key.startsWith(prefix) ? parseInt(key.slice(prefix.length), 10) : -1;
    if (row < index) {
      notes[key] = note;
    } else if (row >= index + count) {
      const rest = key.slice(key.indexOf("]", prefix.length));
      notes[`${prefix}${row - count + rows.length}${rest}`] = note;
    }
  }
  const changed = (Array.isArray(list) ? list : []).toSpliced(index, count, ...rows);
  return { value: withPart(draft.value, steps, changed), notes };
}
