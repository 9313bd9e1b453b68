// Lays a value out as a list of entries, with the least sure first.

import { isObject, keyOf, partAt } from "./json.js";
import { typesOf } from "./rules.js";
import { partSchema } from "./schema.js";

/** @import { Schemas } from "./schema.js" */
/** @import { Draft, Entry, Json, Note, Schema, Steps } from "./types.js" */
/** @typedef {{ entries: Entry[], sureness: number }} Block An entry and all that is inside it. */

/** Below this confidence a field is marked, and its row is moved to the top of its list. */
export const LOW_CONFIDENCE = 0.9;

/**
 * The confidence, or 1 if there is none. A doubt makes it negative, so that doubts come first.
 * @param {Note | undefined} note
 */
export function surenessOf(note) {
  return (note?.confidence ?? 1) - (note?.reasons?.length ? 2 : 0);
}

/**
 * @param {Schemas} schemas
 * @param {Draft} draft
 * @returns {Entry[]}
 */
export function entriesOf(schemas, draft) {
  /**
   * @param {Schema} schema
   * @param {Json} value
   * @param {Steps} steps
   * @param {boolean} isOptional
   * @returns {Block}
   */
  const block = (schema, value, steps, isOptional) => {
    const shape = schemas.shape(schema, value);
    const kind = kindOf(shape, value, steps);
    const parts = stepsInto(shape, value).map((step) => {
      const mayBeLeftOut = typeof step === "string" && !shape.required?.includes(step);
      return block(partSchema(shape, step), partAt(value, [step]), [...steps, step], mayBeLeftOut);
    });
    // Rows are easiest to check in the document's order, and with their fields always in one order.
    const ceiling = kind === "list" ? LOW_CONFIDENCE : 1;
    if (kind !== "row") {
      parts.sort((a, b) => Math.min(a.sureness, ceiling) - Math.min(b.sureness, ceiling));
    }
    const key = keyOf(steps);
    const entry = { kind, steps, key, name: nameOf(kind, steps), schema, value, isOptional };
    const own = steps.length === 0 && parts.length > 0 && kind === "group" ? [] : [entry];
    return {
      entries: [...own, ...parts.flatMap((part) => part.entries)],
      sureness: parts.reduce(
        (low, part) => Math.min(low, part.sureness),
        surenessOf(draft.notes[key]),
      ),
    };
  };
  return block(schemas.root, draft.value, [], false).entries;
}

/**
 * @param {Schema} shape
 * @param {Json} value
 * @param {Steps} steps
 * @returns {Entry["kind"]}
 */
function kindOf(shape, value, steps) {
  const wanted = value === null ? typesOf(shape) : [];
  if (Array.isArray(value) || wanted.includes("array")) return "list";
  if (isObject(value) && typeof steps.at(-1) === "number") return "row";
  return isObject(value) || wanted.includes("object") ? "group" : "field";
}

/**
 * An object's fields are those of its schema, even if they are absent, and then any others.
 * @param {Schema} shape
 * @param {Json} value
 * @returns {Steps}
 */
function stepsInto(shape, value) {
  if (Array.isArray(value)) return [...value.keys()];
  if (!isObject(value)) return [];
  return [...new Set([...Object.keys(shape.properties ?? {}), ...Object.keys(value)])];
}

/**
 * @param {Entry["kind"]} kind
 * @param {Steps} steps
 */
function nameOf(kind, steps) {
  const last = steps.at(-1) ?? (kind === "list" ? "rows" : "value");
  return typeof last === "number" ? `Row ${last + 1}` : last;
}
