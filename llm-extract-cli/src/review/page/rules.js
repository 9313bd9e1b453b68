// The JSON Schema keywords that judge one value without looking at its parts.

import { asText, isSame, typeOf } from "./json.js";

/** @import { Json, Schema } from "./types.js" */

/** @type {Record<string, string>} */
const TYPE_NAMES = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a group of fields",
  null: "empty",
};

const TIME = /^([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

/** @type {Record<string, [string, (text: string) => boolean] | undefined>} */
const FORMATS = {
  date: ["a date, such as 2024-03-31", isDate],
  time: ["a time with its zone, such as 14:30:00Z", (text) => TIME.test(text)],
  "date-time": [
    "a date and time with its zone, such as 2024-03-31T14:30:00Z",
    (text) => isDate(text.slice(0, 10)) && /t/i.test(text.charAt(10)) && TIME.test(text.slice(11)),
  ],
  email: ["an email address", (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
  uri: ["a full web address", (text) => URL.canParse(text)],
  uuid: ["a UUID", (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)],
};

/**
 * Whether the text is a day that exists, written as `2024-03-31`.
 * @param {string} text
 */
export function isDate(text) {
  const day = new Date(`${text}T00:00:00Z`);
  return !Number.isNaN(day.getTime()) && day.toISOString().slice(0, 10) === text;
}

/**
 * The types that a schema names. None means that any will do.
 * @param {Schema} schema
 */
export function typesOf(schema) {
  return [schema.type ?? []].flat();
}

/**
 * The only values that a schema allows, if it lists them.
 * @param {Schema} schema
 */
export function allowedValues(schema) {
  return schema.const === undefined ? schema.enum : [schema.const];
}

/**
 * Why the value breaks the schema, if it does.
 * @param {Schema} schema
 * @param {Json} value
 * @returns {string | undefined}
 */
export function brokenRule(schema, value) {
  const [types, type, allowed] = [typesOf(schema), typeOf(value), allowedValues(schema)];
  const number = type === "number" ? Number(asText(value)) : NaN;
  const hasType = types.includes(type) || (types.includes("integer") && Number.isInteger(number));
  const wrongType = types.length > 0 && !hasType;
  const notAllowed = allowed && !allowed.some((one) => isSame(one, value));
  if (value === null && (wrongType || notAllowed)) return "The schema requires a value.";
  if (notAllowed) return `It must be one of: ${allowed.map(asText).filter(Boolean).join(", ")}.`;
  if (wrongType) {
    const names = types.filter((name) => name !== "null").map((name) => TYPE_NAMES[name]);
    return `It must be ${names.join(" or ") || TYPE_NAMES.null}.`;
  }
  if (typeof value === "string") return brokenTextRule(schema, value);
  if (Array.isArray(value)) return brokenListRule(schema, value);
  return type === "number" ? brokenNumberRule(schema, number) : undefined;
}

/**
 * @param {Schema} schema
 * @param {string} text
 */
function brokenTextRule({ minLength = 0, maxLength = Infinity, pattern, format = "" }, text) {
  const length = Array.from(text).length;
  const [description, hasFormat] = FORMATS[format] ?? [];
  if (length < minLength) return `It must have at least ${minLength} characters.`;
  if (length > maxLength) return `It must have at most ${maxLength} characters.`;
  if (hasFormat && !hasFormat(text)) return `It must be ${description ?? format}.`;
  if (pattern && compiled(pattern)?.test(text) === false) return `It must match ${pattern}`;
  return undefined;
}

/**
 * A pattern that this browser cannot compile is left for the command to check.
 * @param {string} pattern
 */
export function compiled(pattern) {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {
      // Unicode mode refuses some escapes that the older mode takes.
    }
  }
  return undefined;
}

/**
 * @param {Schema} schema
 * @param {number} number
 */
function brokenNumberRule(schema, number) {
  const { minimum = -Infinity, maximum = Infinity, multipleOf } = schema;
  const { exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
  if (number < minimum) return `It must be at least ${minimum}.`;
  if (number > maximum) return `It must be at most ${maximum}.`;
  if (number <= exclusiveMinimum) return `It must be more than ${exclusiveMinimum}.`;
  if (number >= exclusiveMaximum) return `It must be less than ${exclusiveMaximum}.`;
  // Fifteen digits drop the error of binary fractions, by which 0.07 / 0.01 is not 7.
  if (multipleOf && !Number.isInteger(Number((number / multipleOf).toPrecision(15)))) {
    return `It must be a multiple of ${multipleOf}.`;
  }
  return undefined;
}

/**
 * @param {Schema} schema
 * @param {Json[]} rows
 */
function brokenListRule({ minItems = 0, maxItems = Infinity, uniqueItems }, rows) {
  if (rows.length < minItems) return `It must have at least ${minItems} rows.`;
  if (rows.length > maxItems) return `It must have at most ${maxItems} rows.`;
  if (uniqueItems && new Set(rows.map((row) => JSON.stringify(row))).size < rows.length) {
    return "No two rows may be the same.";
  }
  return undefined;
}
