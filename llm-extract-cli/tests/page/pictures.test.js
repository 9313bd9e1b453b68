// Evidence on the picture of a page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Bench, jsonLines, spanOf } from "./support.js";

/** @param {string[]} contents The content stream of each page, which is 600 by 800 points. */
function pdf(contents) {
  const kids = contents.map((_, index) => `${4 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${contents.length} /Kids [${kids}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...contents.flatMap((content, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents ${5 + 2 * index} 0 R
        /Resources << /Font << /F 3 0 R >> >> >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`);
  return `%PDF-1.5\n${body.join("")}trailer\n<< /Root 1 0 R >>\n%%EOF`;
}

test("a field's words are boxed on their page, which is scrolled into view", async (t) => {
  const pages = ["BT /F 10 Tf 60 700 Td (Kiwi Mart) Tj ET", "BT /F 10 Tf 300 200 Td (7.90) Tj ET"];
  const bench = await Bench.with(t, { "a.pdf": pdf(pages) });
  const spans = { total: spanOf(await bench.run("text a.pdf"), "7.90") };
  await bench.write("results", jsonLines([{ id: "a.pdf", value: { total: 7.9 }, spans }]));
  await bench.review("results a.pdf");
  await bench.page.waitForFunction(() => document.getElementById("pictures")?.scrollTop);

  const [box, page, pane] = await Promise.all(
    [".box", "img[alt='Page 2']", "#pictures"].map((selector) =>
      bench.page.locator(selector).boundingBox(),
    ),
  );
  assert.ok(box && page && pane);
  const shares = [(box.x - page.x) / page.width, (box.y + box.height - page.y) / page.height];
  assert.deepEqual(
    shares.map((share) => share.toFixed(2)),
    ["0.50", "0.75"],
  );
  assert.ok(box.y > pane.y && box.y < pane.y + pane.height);
  assert.deepEqual(await bench.lit(), ["7.90"]);
});
