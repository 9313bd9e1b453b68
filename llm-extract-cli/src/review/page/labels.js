// The file that "Save" downloads.

import { isSame, parseJson } from "./json.js";

/** @import { Store } from "./store.js" */
/** @import { JsonObject } from "./types.js" */

/**
 * The indexes of the documents that are an unbiased sample of the run.
 *
 * A dealt sample counts up to its first document that is not confirmed, because a person who skips
 * the hard ones leaves an easy sample. If every input is confirmed, nothing was picked at all.
 * @param {Store} store
 */
export function randomSample({ data, works, place }) {
  const isFinished = data.isWholeRun && data.randomOrder.every((index) => works[index].confirmed);
  const dealt = isFinished ? data.randomOrder : data.randomOrder.slice(0, place.dealt);
  const skipped = dealt.findIndex((index) => !works[index].confirmed);
  return new Set(skipped < 0 ? dealt : dealt.slice(0, skipped));
}

/**
 * A line for each confirmed document, and for each earlier label that none of those replaces.
 * @param {Store} store
 */
export function labelLines(store) {
  const { items, earlier } = store.data;
  const sample = randomSample(store);
  const unpicked = new Set(earlier.filter((label) => !label.picked).map((label) => label.id));
  const lines = new Map(earlier.map((label) => [label.id, label.line]));
  for (const [index, { id, text, draft }] of items.entries()) {
    const work = store.works[index];
    if (!work.confirmed) continue;
    // An earlier label may have keys of the user's own.
    const old = /** @type {JsonObject} */ (parseJson(lines.get(id) ?? "{}"));
    const mark = unpicked.has(id) ? {} : { sample: sample.has(index) ? undefined : "picked" };
    const { value } = work.draft ?? draft;
    lines.set(id, JSON.stringify({ ...old, id, text, value, ...mark }));
  }
  return [...lines.values()];
}

/**
 * The documents whose corrections are not saved, since nobody confirmed them afterwards.
 * @param {Store} store
 */
export function leftOut({ data, works }) {
  return data.items.filter((item, index) => {
    const { confirmed, draft } = works[index];
    return !confirmed && draft && !isSame(draft.value, item.draft.value);
  });
}

/** @param {string[]} lines */
export function downloadLabels(lines) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines.map((line) => `${line}\n`)));
  link.download = "labels.jsonl";
  link.click();
}
