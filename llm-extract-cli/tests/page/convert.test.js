// How selected text is read as a number or a date.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fromSelected } from "../../src/review/page/convert.js";

/**
 * @param {import("../../src/review/page/types.js").Schema} shape
 * @param {[string, string | number | undefined][]} cases `undefined` is a refusal.
 */
function check(shape, cases) {
  const read = cases.map(([text]) => {
    const converted = fromSelected(shape, text);
    return [text, "value" in converted ? converted.value : undefined];
  });
  assert.deepEqual(read, cases);
}

test("an amount is read only if it has one reading", () => {
  check({ type: "number" }, [
    ["RM 60.30", 60.3],
    ["$1,234.50", 1234.5],
    ["1.234,50 EUR", 1234.5],
    ["1 234,5 €", 1234.5],
    ["1'000'000", 1e6],
    ["-$5.59", -5.59],
    ["0.125", 0.125],
    ["1234.567", 1234.567],
    ["1,250", undefined],
    ["(5.59)", undefined],
    ["5.59-", undefined],
    ["5.59 CR", undefined],
    ["2 55.90", undefined],
    ["1.2.3", undefined],
    ["3 million", undefined],
    ["3 MIO", undefined],
    ["18446744073709551616", undefined],
    ["0.12345678901234567", undefined],
  ]);
});

test("a date is read only if it has one reading", () => {
  check({ type: "string", format: "date" }, [
    ["2024-03-04", "2024-03-04"],
    ["19/10/2018", "2018-10-19"],
    ["03/20/2023", "2023-03-20"],
    ["March 4th, 2024", "2024-03-04"],
    ["4 Aug 2024", "2024-08-04"],
    ["04/04/2024", "2024-04-04"],
    ["03/04/2024", undefined],
    ["19/10/18", undefined],
    ["31/02/2024", undefined],
    ["March 2024", undefined],
  ]);
});
