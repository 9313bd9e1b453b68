// Turns what a person typed or selected into a field's value. What has two readings is not guessed.

import { parseJson } from "./json.js";
import { isDate, typesOf } from "./rules.js";

/** @import { Json, Schema } from "./types.js" */
/** @typedef {{ value: Json } | { refusal: string }} Converted */

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/**
 * @param {Schema} shape
 * @param {string} typed
 * @returns {Converted}
 */
export function fromTyped(shape, typed) {
  const [text, types] = [typed.trim(), typesOf(shape)];
  if (text === "") return { value: null };
  if (types.length === 0 || types.includes("string")) return { value: text };
  if (isNumeric(shape)) {
    if (!/^-?(\d+(\.\d+)?|\.\d+)$/.test(text)) {
      return { refusal: "It must be a number, such as 1234.5, with no thousands separator." };
    }
    return fromDigits(text);
  }
  try {
    return { value: /** @type {Json} */ (parseJson(text)) };
  } catch {
    return { refusal: "It must be written as JSON." };
  }
}

/**
 * @param {Schema} shape
 * @param {string} selected
 * @returns {Converted}
 */
export function fromSelected(shape, selected) {
  const text = selected.replace(/\s+/g, " ").trim();
  if (shape.format === "date") return fromWrittenDate(text);
  return isNumeric(shape) ? fromWrittenNumber(text) : fromTyped(shape, text);
}

/** @param {Schema} shape */
function isNumeric(shape) {
  const types = typesOf(shape);
  return !types.includes("string") && (types.includes("number") || types.includes("integer"));
}

/**
 * @param {string} digits A decimal number, with a point if it has a fraction.
 * @returns {Converted}
 */
function fromDigits(digits) {
  const significant = digits.replace(/\D/g, "").replace(/^0+|0+$/g, "");
  const whole = /^-?[1-9]\d*$/.test(digits) ? BigInt(digits) : undefined;
  if (whole !== undefined && whole >= -(2n ** 63n) && whole < 2n ** 64n) {
    return { value: /** @type {Json} */ (parseJson(digits)) };
  }
  if (significant.length > 15) return { refusal: "It has more digits than a number can hold." };
  return { value: Number(digits) };
}

/**
 * Reads an amount as documents write it, such as `EUR 1.234,50`.
 * @param {string} text
 * @returns {Converted}
 */
function fromWrittenNumber(text) {
  const parts = /^([-−]?)[\p{L}\p{Sc} :]*([-−]?)(\d(?:[\d.,'’ ]*\d)?)(?: ?[\p{Sc}%]| ([A-Z]{3}))?$/u;
  const [, before = "", after = "", written = "", code = ""] = parts.exec(text) ?? [];
  // Three capitals may also scale the amount, as `MIO` does.
  const hasUnknownUnit = code !== "" && !Intl.supportedValuesOf("currency").includes(code);
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(written)) {
    return { refusal: `${written} has two readings. Type the number that is meant.` };
  }
  const grouped = /^(\d+|\d{1,3}([.,'’ ])\d{3}(?:\2\d{3})*)(?:([.,])(\d+))?$/.exec(written);
  const [, whole = "", separator = "", point = "", fraction = ""] = grouped ?? [];
  if (!grouped || hasUnknownUnit || (separator && separator === point) || /^0\D/.test(whole)) {
    return { refusal: "The selection is not one plain number. Type the number." };
  }
  const sign = before || after ? "-" : "";
  return fromDigits(sign + whole.replace(/\D/g, "") + (fraction && `.${fraction}`));
}

/**
 * Reads a date with a four-digit year, if only one order of its day and month is possible.
 * @param {string} text
 * @returns {Converted}
 */
function fromWrittenDate(text) {
  const words =
    text
      .toLowerCase()
      .replace(/(?<=\d)(st|nd|rd|th)/, "")
      .match(/\d+|\p{L}+/gu) ?? [];
  const year = words.find((word) => /^\d{4}$/.test(word));
  const [first = "", second = "", ...more] = words.filter((word) => word !== year);
  /** @type {(month: string, day: string) => string} */
  const date = (month, day) => {
    const number = MONTHS.indexOf(month.slice(0, 3)) + 1 || month;
    return `${year ?? ""}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
  };
  const orders = [date(first, second), ...(words[0] === year ? [] : [date(second, first)])];
  const readings = [...new Set(more.length > 0 ? [] : orders.filter(isDate))];
  if (readings.length === 1) return { value: readings[0] };
  if (readings.length === 0) return { refusal: "Type the date in the form 2024-03-31." };
  return { refusal: `It could be ${readings.join(" or ")}. Type the one that is meant.` };
}
