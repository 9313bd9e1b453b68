// JSON values, and the parts inside them.

/** @import { Json, JsonObject, Steps } from "./types.js" */

/**
 * Like `JSON.parse`, but a whole number keeps all its digits, however large it is.
 * @param {string} text
 * @returns {unknown}
 */
export function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const keepDigits = (_key, value, context) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
    if (!context) throw new Error("This browser would round a large number. Use a newer one.");
    return JSON.rawJSON(context.source);
  };
  // A reviver makes parsing several times slower, so it is used only where it may be needed.
  return JSON.parse(text, /[:,[]\s*-?\d{16}|^-?\d{16}/.test(text) ? keepDigits : undefined);
}

/**
 * The value's type, in JSON Schema's words. A whole number is a `number` too.
 * @param {Json} value
 */
export function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return JSON.isRawJSON?.(value) ? "number" : typeof value;
}

/**
 * @param {Json} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeOf(value) === "object";
}

/**
 * @param {Json} a
 * @param {Json} b
 */
export function isSame(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * A value as a person reads and types it.
 * @param {Json} value
 */
export function asText(value) {
  if (value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * The key of a part's note, such as `.lines[2].amount`.
 * @param {Steps} steps
 */
export function keyOf(steps) {
  return steps.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
}

/**
 * The part at `steps`, or null if there is none.
 * @param {Json} value
 * @param {Steps} steps
 * @returns {Json}
 */
export function partAt(value, steps) {
  return steps.reduce((/** @type {Json} */ part, step) => {
    if (Array.isArray(part)) return part[Number(step)] ?? null;
    return isObject(part) && Object.hasOwn(part, step) ? part[step] : null;
  }, value);
}

/**
 * A copy with the part at `steps` replaced. `undefined` removes a key from its object.
 * @param {Json} value
 * @param {Steps} steps
 * @param {Json | undefined} part
 * @returns {Json}
 */
export function withPart(value, steps, part) {
  if (steps.length === 0) return part ?? null;
  const [step, ...rest] = steps;
  const inner = withPart(partAt(value, [step]), rest, part);
  if (Array.isArray(value)) return value.with(Number(step), inner);
  const object = isObject(value) ? value : {};
  if (part === undefined && rest.length === 0) {
    return Object.fromEntries(Object.entries(object).filter(([key]) => key !== step));
  }
  return { ...object, [step]: inner };
}
