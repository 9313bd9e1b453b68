// What the page saves, and what it makes of unusual documents.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as bodyOf } from "node:stream/consumers";
import { test } from "node:test";

import { CLEAR, DOUBTED, reviewOf, SCHEMA, TEXT, VALUE } from "./invoices.js";
import { Bench, jsonLines } from "./support.js";

/** @import { AddressInfo } from "node:net" */

/** @param {number} count */
function manyResults(count) {
  return Array.from({ length: count }, (_, index) => ({
    ...(index % 10 ? CLEAR : DOUBTED),
    id: `d${index}`,
  }));
}

test("a dealt sample is saved without the mark, up to the first document that was skipped", async (t) => {
  const bench = await reviewOf(t, manyResults(30));
  await bench.press("r 4 Enter");
  const dealt = await bench.page.locator("#queue li").allTextContents();
  await bench.press("Enter Enter ArrowRight Enter");
  assert.match(await bench.text("#skipped"), /first 2 documents/);
  const marks = new Map((await bench.save()).labels.map((label) => [label.id, label.sample]));
  assert.deepEqual(
    marks,
    new Map([
      [dealt[0], undefined],
      [dealt[1], undefined],
      [dealt[3], "picked"],
    ]),
  );
  await bench.press("Enter");
  assert.deepEqual(
    (await bench.save()).labels.map((label) => label.sample),
    Array(4).fill(undefined),
  );
});

test("earlier labels are carried in, with their marks and their own keys", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED, { ...CLEAR, id: "third" }]);
  const earlier = [
    { id: "elsewhere", text: "other", value: VALUE, checked_by: "AB" },
    { id: "doubted", text: TEXT, value: { ...VALUE, total: 5 }, sample: "picked", by: "CD" },
  ];
  await bench.write("earlier.jsonl", jsonLines(earlier));
  await bench.review("--schema schema --labels earlier.jsonl results in.jsonl");
  assert.equal(await bench.text("#count"), "1 of 3 confirmed");
  await bench.press("Enter");
  assert.deepEqual((await bench.save()).labels, [
    ...earlier,
    { id: "clear", text: TEXT, value: VALUE, sample: "picked" },
  ]);
});

test("saving says which corrections it leaves out", async (t) => {
  const bench = await reviewOf(t, [CLEAR, DOUBTED]);
  await bench.retype("18446744073709551615");
  assert.equal(await bench.field("total").locator(".value").innerText(), "18446744073709551615");
  await bench.press("ArrowRight Enter");
  await bench.save();
  assert.match(await bench.text("#message"), /Saved 1 label.*corrections to doubted are not in it/);
});

test("a correction in one tab is not overwritten by another", async (t) => {
  const bench = await reviewOf(t, [DOUBTED]);
  const other = new Bench(bench.folder, await bench.page.context().newPage());
  await other.page.goto(bench.page.url());
  await other.retype("7");
  await bench.field("total").getByText("corrected").waitFor();
  await bench.press("Enter");
  assert.equal((await bench.save()).labels[0].value.total, 7);
});

test("a file that cannot be read holds up neither the sample nor the end", async (t) => {
  const bench = await Bench.with(t, {
    results: jsonLines([
      { id: "a.pdf", error: { code: "invalid_request" } },
      { id: "b", value: { n: 1 } },
    ]),
    "a.pdf": "%PDF-1.4",
    b: "1",
  });
  await bench.review("results a.pdf b");
  await bench.press("ArrowRight Enter");
  assert.match(await bench.text("#message"), /All are confirmed/);
  assert.deepEqual((await bench.save()).labels, [{ id: "b", text: "1", value: { n: 1 } }]);
});

test("picked labels stay picked when a run on them alone is reviewed", async (t) => {
  const bench = await reviewOf(t, [CLEAR]);
  const picked = [{ id: "clear", text: TEXT, value: VALUE, sample: "picked" }];
  await bench.write("earlier.jsonl", jsonLines(picked));
  for (const inputs of ["earlier.jsonl", "--labels earlier.jsonl in.jsonl"]) {
    await bench.review(`--schema schema results ${inputs}`);
    await bench.press("Enter");
    assert.deepEqual((await bench.save()).labels, picked, inputs);
  }
});

test("markup in a document, a key, a value and an id stays text", async (t) => {
  const markup = `</script><!--<script>document.title="ran"</script><img src=x onerror="document.title='ran'">&amp;`;
  const value = { [markup]: markup };
  const bench = await Bench.with(t, {
    "<b>": jsonLines([
      { id: markup, value, doubts: [{ path: "", code: "remark", message: markup }] },
    ]),
    "in.jsonl": jsonLines([{ id: markup, text: markup }]),
  });
  await bench.review("<b> in.jsonl");
  for (const selector of ["#id", "#queue li", "#text", "#notices", ".name", ".value"]) {
    assert.equal(await bench.page.locator(selector).textContent(), markup, selector);
  }
  assert.deepEqual(
    [await bench.page.title(), await bench.page.locator("img").count()],
    ["Review of <b>", 0],
  );
  await bench.press("Enter");
  assert.deepEqual((await bench.save()).labels, [{ id: markup, text: markup, value }]);
});

test("a large number keeps its digits, and any key is only a key", async (t) => {
  const value = `{"__proto__":"a","account":9007199254740993}`;
  const bench = await Bench.with(t, { results: `{"id":"a","value":${value}}`, a: "text" });
  await bench.review("results a");
  await bench.retype("b");
  await bench.page.reload();
  await bench.press("Enter");
  assert.equal(
    (await bench.save()).text,
    `{"id":"a","text":"text","value":${value.replace('"a"', '"b"')}}\n`,
  );
});

test("a run beyond the limit gives a full page, which says how to reach the rest", async (t) => {
  const bench = await reviewOf(t, manyResults(5010));
  assert.match(await bench.text("#banners"), /5000 of the run's 5010 documents.*--labels/);
  assert.equal(await bench.page.locator("#queue li.doubted").count(), 501);
  await bench.press("Enter");
  assert.equal(await bench.text("#count"), "1 of 5000 confirmed");
});

test("the saved file is read back by run and by score, and an edited document is noticed", async (t) => {
  /** @type {string[]} */
  const requests = [];
  const server = createServer((request, response) => {
    void bodyOf(request).then((body) => {
      requests.push(body);
      const choice = {
        message: { content: JSON.stringify({ ...VALUE, total: 34.5 }) },
        finish_reason: "stop",
      };
      response.end(JSON.stringify({ choices: [choice] }));
    });
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const bench = await Bench.with(t, {
    schema: JSON.stringify(SCHEMA),
    "a.txt": TEXT,
    "b.txt": `${TEXT}\nThanks`,
  });
  const { port } = /** @type {AddressInfo} */ (server.address());
  bench.environment.LLAMACPP_BASE_URL = `http://127.0.0.1:${port}/v1`;

  const run = "run --schema schema --model llamacpp/m";
  await bench.write("results", await bench.run(`${run} a.txt`));
  await bench.review("--schema schema results a.txt");
  await bench.choose("total");
  await bench.retype("1234.5");
  await bench.press("Enter");
  await bench.save();
  assert.match(
    await bench.run("score results labels.jsonl --json"),
    /"overall": \{\s+"right": 8,\s+"wrong": 1,/,
  );
  await bench.run(`${run} --examples labels.jsonl b.txt`);
  assert.match(requests[1], /total\\": ?1234\.5/);
  assert.match(await bench.run(`${run} labels.jsonl`), /^\{"id":"a.txt","value"/);

  await bench.write("a.txt", TEXT.replace("Cups", "Mugs"));
  await bench.review("--schema schema results a.txt");
  assert.deepEqual([await bench.text("#state"), await bench.lit()], ["Text changed", []]);
});
