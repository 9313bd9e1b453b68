// Three invoices with their results: one with no doubt, one with a doubt, and one that failed.

import { Bench, jsonLines, spanOf } from "./support.js";

export const SCHEMA = {
  type: "object",
  required: ["vendor", "date", "status", "total", "lines"],
  properties: {
    vendor: { type: "string", "x-grounded": "soft" },
    date: { type: ["string", "null"], format: "date" },
    status: { enum: ["paid", "due"] },
    total: { type: "number", minimum: 0, "x-grounded": "soft" },
    note: { type: "string" },
    lines: { type: "array", items: { $ref: "#/$defs/line" } },
  },
  $defs: {
    line: {
      type: "object",
      required: ["item", "amount"],
      properties: { item: { type: "string" }, amount: { type: "number" } },
    },
  },
};

export const TEXT =
  "🧾 Café Müller GmbH\n14 March 2024\nBeans 1.200,00\nCups 34,50\nTOTAL 1.234,50 EUR\nCASH 2.000";

export const VALUE = {
  vendor: "Café Müller",
  date: "2024-03-14",
  status: "paid",
  total: 2000,
  note: "none",
  lines: [
    { item: "Beans", amount: 1200 },
    { item: "Cups", amount: 34.5 },
  ],
};

const spans = {
  vendor: spanOf(TEXT, "Café Müller"),
  total: spanOf(TEXT, "2.000"),
  "lines[0].amount": spanOf(TEXT, "1.200,00"),
  "lines[1].amount": spanOf(TEXT, "34,50"),
};

export const CLEAR = { id: "clear", value: VALUE, spans };
export const DOUBTED = {
  id: "doubted",
  value: VALUE,
  spans,
  confidence: { vendor: 0.8, date: 0.99, total: 0.42 },
  doubts: [{ path: "total", code: "disagreement", message: "the second opinion is 1234.5" }],
};
export const FAILED = {
  id: "failed",
  error: {
    code: "mismatch",
    message: "mismatch: total is negative",
    draft: { vendor: "Café", status: "due", total: -1 },
  },
};

/**
 * Opens the page for some of the results.
 * @param {import("node:test").TestContext} test
 * @param {{ id: string }[]} results
 */
export async function reviewOf(test, results) {
  const bench = await Bench.with(test, {
    schema: JSON.stringify(SCHEMA),
    results: jsonLines(results),
    "in.jsonl": jsonLines(results.map(({ id }) => ({ id, text: TEXT }))),
  });
  return bench.review("--schema schema results in.jsonl");
}
