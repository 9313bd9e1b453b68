// The document's text and the pictures of its pages, with the chosen field's evidence lit up.

import { byId, element, reveal } from "./dom.js";

/** @import { Item, Span } from "./types.js" */

/** More marks than this slow the browser down, and help nobody. */
const MOST_MARKS = 500;

export class Evidence {
  #pane = byId("text");
  #pictures = byId("pictures");
  #node = new Text();
  /** @type {Map<number, HTMLElement>} */
  #pages = new Map();
  /** @type {Item | undefined} */
  #item;

  /** @param {Item} item */
  show(item) {
    if (item === this.#item) return;
    this.#item = item;
    this.#node = new Text(item.text ?? "");
    this.#pane.replaceChildren(element("pre", "", this.#node));
    this.#pane.hidden = !item.text && item.pictures.length > 0;
    this.#pages = new Map(
      item.pictures.map(([number, id]) => {
        const image = element("img", "");
        Object.assign(image, {
          src: byId(id).dataset.source,
          alt: `Page ${number}`,
          draggable: false,
        });
        // A picture has no size until it is decoded.
        image.addEventListener("load", () => this.#revealBox());
        return [number, element("figure", "", image)];
      }),
    );
    this.#pictures.replaceChildren(...this.#pages.values());
    this.#pictures.hidden = this.#pages.size === 0;
    for (const pane of [this.#pane, this.#pictures]) pane.scrollTo(0, 0);
  }

  /**
   * @param {"evidence" | "picking" | "same-text" | "other-fields"} kind
   * @param {Span[]} spans
   */
  mark(kind, spans) {
    const ranges = spans.slice(0, MOST_MARKS).map((span) => this.#range(span));
    CSS.highlights.set(kind, new Highlight(...ranges));
  }

  /**
   * Scrolls to a span in the text, and draws a box around its words in the pictures.
   * @param {Span | undefined} span
   */
  goTo(span) {
    for (const box of this.#pictures.querySelectorAll(".box")) box.remove();
    if (!span) return;
    reveal(this.#pane, this.#range(span).getBoundingClientRect());
    const words = this.#item?.words.filter(([start, end]) => start < span[1] && end > span[0]);
    for (const [, , page, ...shares] of words ?? []) {
      const [left, top, width, height] = shares.map((share) => `${share * 100}%`);
      const box = element("span", "box");
      Object.assign(box.style, { left, top, width, height });
      this.#pages.get(page)?.append(box);
    }
    this.#revealBox();
  }

  #revealBox() {
    const first = this.#pictures.querySelector(".box");
    if (first) reveal(this.#pictures, first.getBoundingClientRect());
  }

  /**
   * Where the text has these words, in any letter case and with any spacing.
   * @param {string} words
   * @returns {Span[]}
   */
  occurrences(words) {
    const escaped = words
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+");
    if (escaped === "" || escaped.length > 1000) return [];
    const pattern = new RegExp(`(?<![\\p{L}\\d])${escaped}(?![\\p{L}1-9])`, "giu");
    return Array.from(this.#node.data.matchAll(pattern), (hit) => [
      hit.index,
      hit.index + hit[0].length,
    ]);
  }

  /**
   * The part of the text that is selected with the mouse. After a click, it is empty.
   * @returns {Span | undefined}
   */
  selection() {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (!range?.intersectsNode(this.#node)) return undefined;
    const start = range.startContainer === this.#node ? range.startOffset : 0;
    return [start, range.endContainer === this.#node ? range.endOffset : this.#node.length];
  }

  /** @param {Span} span */
  #range([start, end]) {
    const range = new Range();
    range.setStart(this.#node, start);
    range.setEnd(this.#node, end);
    return range;
  }
}
