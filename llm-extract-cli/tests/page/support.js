// A folder in which the command is run, and a browser in which its page is opened.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @typedef {{ id: string, text: string, value: Record<string, unknown>, sample?: string }} Label */

const COMMAND =
  env.LLM_EXTRACT ?? fileURLToPath(import.meta.resolve("../../../target/debug/llm-extract"));

const browsers = ["chromium", "google-chrome"].flatMap((name) =>
  (env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
);
const browser = await chromium.launch({
  executablePath: env.CHROMIUM ?? browsers.find(existsSync),
});
after(() => browser.close());

/** @param {unknown[]} values */
export function jsonLines(values) {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

/**
 * The bytes of the first place at which a text has some words.
 * @param {string} text
 * @param {string} words
 */
export function spanOf(text, words) {
  const start = Buffer.from(text).indexOf(words);
  return [start, start + Buffer.byteLength(words)];
}

export class Bench {
  /** @type {Record<string, string>} */
  environment = {};

  /**
   * @param {string} folder
   * @param {Page} page
   */
  constructor(folder, page) {
    this.folder = folder;
    this.page = page;
  }

  /**
   * The test fails if the page throws, breaks its own policy, or asks for anything.
   * @param {TestContext} test
   * @param {Record<string, string | Buffer>} files
   */
  static async with(test, files) {
    const context = await browser.newContext({ viewport: { width: 1366, height: 768 } });
    const bench = new Bench(await mkdtemp(join(tmpdir(), "review-")), await context.newPage());
    /** @type {string[]} */
    const faults = [];
    bench.page.on("pageerror", (error) => faults.push(error.message));
    bench.page.on("console", (message) => faults.push(message.text()));
    bench.page.on(
      "request",
      (request) => request.url().endsWith("/review.html") || faults.push(request.url()),
    );
    test.after(async () => {
      await context.close();
      await rm(bench.folder, { recursive: true });
      assert.deepEqual(faults, []);
    });
    for (const [name, content] of Object.entries(files)) await bench.write(name, content);
    return bench;
  }

  /**
   * @param {string} name
   * @param {string | Buffer} content
   */
  write(name, content) {
    return writeFile(join(this.folder, name), content);
  }

  /** @param {string} words The command's arguments. */
  async run(words) {
    const options = {
      cwd: this.folder,
      env: { PATH: env.PATH, ...this.environment },
      maxBuffer: Infinity,
    };
    return (await promisify(execFile)(COMMAND, words.split(" "), options)).stdout;
  }

  /** @param {string} words The arguments of `review`. */
  async review(words) {
    await this.write("review.html", await this.run(`review ${words}`));
    await this.page.goto(pathToFileURL(join(this.folder, "review.html")).href);
    return this;
  }

  /** @param {string} keys Their names, with spaces between. */
  async press(keys) {
    for (const key of keys.split(" ")) await this.page.keyboard.press(key);
  }

  /** @param {string} path */
  field(path) {
    return this.page.locator(`[data-path="${path}"]`);
  }

  /** @param {string} path */
  choose(path) {
    return this.field(path).locator(".name").click();
  }

  /** @param {string} text What to type in place of the chosen field's value. */
  async retype(text) {
    await this.press("e");
    await this.page.keyboard.insertText(text);
    await this.press("Enter");
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.locator(selector).innerText();
  }

  /** @param {string} kind */
  lit(kind = "evidence") {
    return this.page.evaluate((name) => Array.from(CSS.highlights.get(name) ?? [], String), kind);
  }

  /** Presses Save, and keeps the download as `labels.jsonl`. */
  async save() {
    const download = this.page.waitForEvent("download");
    await this.press("s");
    const file = join(this.folder, (await download).suggestedFilename());
    await (await download).saveAs(file);
    const text = await readFile(file, "utf8");
    /** @type {(line: string) => Label} */
    const parse = JSON.parse;
    return {
      text,
      labels: text
        .trimEnd()
        .split("\n")
        .map((line) => parse(line)),
    };
  }
}
