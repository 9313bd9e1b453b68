// Each kind of correction, with the keyboard and with the mouse.

import assert from "node:assert/strict";
import { test } from "node:test";

import { CLEAR, DOUBTED, FAILED, reviewOf, TEXT, VALUE } from "./invoices.js";
import { Bench, jsonLines } from "./support.js";

test("the least sure come first, with their reasons, confidences and evidence", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED, FAILED]);
  assert.deepEqual(await bench.page.locator("#queue li").allTextContents(), [
    "failed",
    "doubted",
    "clear",
  ]);
  await bench.press("ArrowRight");
  const names = await bench.page.locator(".entry .name").allTextContents();
  assert.deepEqual(names.slice(0, 4), ["total", "vendor", "date", "status"]);
  assert.match(await bench.text("#current"), /2000\s+42%\s+the second opinion is 1234.5/);
  assert.deepEqual(await bench.lit(), ["2.000"]);
  await bench.press("ArrowDown");
  assert.deepEqual(await bench.lit(), ["Café Müller"]);
  await bench.choose("lines[1].item");
  assert.deepEqual([await bench.lit(), await bench.lit("same-text")], [[], ["Cups"]]);
});

test("a right document takes one key, and only confirmed documents are saved", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED]);
  await bench.press("Enter");
  assert.deepEqual(
    [await bench.text("#id"), await bench.text("#count")],
    ["clear", "1 of 2 confirmed"],
  );
  await bench.press("a a a");
  assert.equal(await bench.page.locator(".entry.accepted").count(), 3);
  assert.deepEqual((await bench.save()).labels, [
    { id: "doubted", text: TEXT, value: VALUE, sample: "picked" },
  ]);
});

test("a key that is held down confirms one document", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED]);
  for (let repeat = 0; repeat < 3; repeat++) await bench.page.keyboard.down("Enter");
  assert.equal(await bench.text("#count"), "1 of 2 confirmed");
});

test("values are typed, chosen, selected and cleared with the keyboard alone", async (t) => {
  const bench = await reviewOf(t, [DOUBTED]);
  await bench.press("t ArrowUp");
  assert.deepEqual(await bench.lit("picking"), ["TOTAL"]);
  await bench.press("ArrowRight Enter");
  assert.deepEqual(await bench.lit(), ["1.234,50"]);
  await bench.press("ArrowDown t Shift+End Enter ArrowDown");
  await bench.retype("2024-03-15");
  await bench.press("ArrowDown e ArrowDown Enter ArrowDown x Enter");
  const value = {
    vendor: "Café Müller GmbH",
    date: "2024-03-15",
    status: "due",
    total: 1234.5,
    lines: VALUE.lines,
  };
  assert.deepEqual((await bench.save()).labels[0].value, value);
});

test("text that is selected with the mouse becomes the value", async (t) => {
  const bench = await reviewOf(t, [CLEAR]);
  await bench.choose("lines[1].amount");
  const box = await bench.page.evaluate(() => {
    const [range] = CSS.highlights.get("evidence") ?? [];
    const { left, right, top } = /** @type {Range} */ (range).getBoundingClientRect();
    return { left, right, top };
  });
  await bench.choose("total");
  await bench.page.mouse.move(box.left + 1, box.top + 5);
  await bench.page.mouse.down();
  await bench.page.mouse.move(box.right - 1, box.top + 5);
  await bench.page.mouse.up();
  await bench.page.getByRole("button", { name: "Use as total" }).click();
  await bench.field("status").locator(".value").click();
  await bench.field("status").locator(".value").click();
  await bench.page.getByRole("option", { name: "due" }).click();
  await bench.page.getByRole("button", { name: "Confirm document" }).click();
  assert.deepEqual((await bench.save()).labels[0].value, { ...VALUE, total: 34.5, status: "due" });
});

test("a value that breaks the schema, or has two readings, says why and is not taken", async (t) => {
  const bench = await reviewOf(t, [DOUBTED]);
  for (const [path, typed, why] of /** @type {const} */ ([
    ["total", "-5", /at least 0/],
    ["total", "1,5", /must be a number/],
    ["date", "2024-02-30", /must be a date/],
  ])) {
    await bench.choose(path);
    await bench.retype(typed);
    assert.match(await bench.text("#current .problem"), why);
    await bench.press("Escape");
  }
  await bench.choose("total");
  await bench.press("t Enter");
  assert.match(await bench.text("#current .problem"), /2.000 has two readings/);
  await bench.press("Escape x Enter");
  assert.match(await bench.text("#message"), /Not confirmed: total .* requires a value/);
  await bench.press("u Enter");
  assert.deepEqual((await bench.save()).labels[0].value, VALUE);
});

test("rows are added and removed, and evidence stays with its row", async (t) => {
  const bench = await reviewOf(t, [CLEAR]);
  await bench.choose("lines[0].item");
  await bench.press("Minus");
  await bench.choose("lines[0].amount");
  assert.deepEqual(await bench.lit(), ["34,50"]);
  await bench.press("Equal");
  await bench.retype("Lids");
  await bench.press("Enter");
  assert.equal(await bench.page.locator("#current").getAttribute("data-path"), "lines[1].amount");
  await bench.retype("2");
  await bench.press("Enter");
  assert.deepEqual((await bench.save()).labels[0].value.lines, [
    VALUE.lines[1],
    { item: "Lids", amount: 2 },
  ]);
});

test("a failed document starts from its draft", async (t) => {
  const bench = await reviewOf(t, [FAILED]);
  assert.match(await bench.text("#notices"), /total is negative/);
  assert.match(await bench.text("#current"), /total\s+-1\s+It must be at least 0/);
  await bench.retype("1");
  await bench.press("Enter");
  assert.deepEqual((await bench.save()).labels[0].value, {
    vendor: "Café",
    date: null,
    status: "due",
    total: 1,
    lines: [],
  });
});

test("one key does not make an empty label of a document that has no draft", async (t) => {
  const failed = { id: "failed", error: { code: "provider" } };
  const bench = await reviewOf(t, [failed, CLEAR]);
  await bench.review("results in.jsonl");
  await bench.press("Enter");
  assert.equal(await bench.text("#count"), "0 of 2 confirmed");
  await bench.press("a Enter");
  assert.equal(await bench.text("#count"), "1 of 2 confirmed");
});

test("anything can be undone and redone, across documents", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED]);
  await bench.retype("7");
  await bench.press("Enter u");
  assert.deepEqual(
    [await bench.text("#id"), await bench.text("#count")],
    ["doubted", "0 of 2 confirmed"],
  );
  await bench.press("Control+z");
  assert.equal(await bench.field("total").locator(".value").innerText(), "2000");
  await bench.press("y y");
  assert.equal((await bench.save()).labels[0].value.total, 7);
});

test("corrections, progress and the place survive a reload", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED]);
  await bench.retype("7");
  await bench.press("Enter");
  await bench.retype("Kiwi");
  await bench.page.reload();
  assert.deepEqual(
    [await bench.text("#id"), await bench.text("#count")],
    ["clear", "1 of 2 confirmed"],
  );
  await bench.press("Enter");
  const values = (await bench.save()).labels.map((label) => label.value);
  assert.deepEqual(values, [
    { ...VALUE, total: 7 },
    { ...VALUE, vendor: "Kiwi" },
  ]);
});

test("a list's schema may describe one item, and a tag switches between alternatives", async (t) => {
  /** @type {(kind: string, key: string) => object} */
  const variant = (kind, key) => ({
    type: "object",
    required: ["kind", key],
    properties: { kind: { const: kind }, [key]: { type: "string" } },
  });
  const bench = await Bench.with(t, {
    schema: JSON.stringify({ anyOf: [variant("card", "digits"), variant("bank", "iban")] }),
    results: jsonLines([{ id: "a", value: [{ kind: "card", digits: "42" }] }]),
    a: "by transfer",
  });
  await bench.review("--schema schema results a");
  await bench.choose("[0].kind");
  await bench.press("e ArrowDown Enter ArrowDown");
  await bench.retype("DE89");
  await bench.press("ArrowDown x Enter");
  assert.deepEqual((await bench.save()).labels[0].value, [{ kind: "bank", iban: "DE89" }]);
});
