// Selects words of a document with the arrow keys.

/** @import { Span } from "./types.js" */

export class Picker {
  /**
   * @param {string} text
   * @param {number} offset Picking starts at the word that is there.
   */
  constructor(text, offset) {
    // A colon or a bracket ends a word, so that the value of `TEL:123` can be picked alone.
    const pattern = /\d+(?::\d+)+|\p{sc=Han}|[^\s:;=#()[\]\p{sc=Han}]+|\S/gu;
    /** @type {{ span: Span, line: number, column: number }[]} */
    this.words = [];
    let start = 0;
    for (const [line, content] of text.split("\n").entries()) {
      for (const { index: column, 0: word } of content.matchAll(pattern)) {
        this.words.push({ span: [start + column, start + column + word.length], line, column });
      }
      start += content.length + 1;
    }
    this.head = Math.max(
      0,
      this.words.findIndex(({ span }) => span[1] > offset),
    );
    this.anchor = this.head;
  }

  /** @returns {Span} */
  get span() {
    const [first, last] = [Math.min(this.anchor, this.head), Math.max(this.anchor, this.head)];
    return [this.words[first].span[0], this.words[last].span[1]];
  }

  /**
   * @param {string} key The name of a key. Any but the arrows, Home and End is ignored.
   * @param {boolean} extend Whether the other end of the selection stays where it is.
   */
  move(key, extend) {
    const { line, column } = this.words[this.head];
    const first = this.words.findIndex((word) => word.line === line);
    const last = this.words.findLastIndex((word) => word.line === line);
    /** @type {Record<string, number | undefined>} */
    const targets = {
      ArrowLeft: Math.max(0, this.head - 1),
      ArrowRight: Math.min(this.words.length - 1, this.head + 1),
      ArrowUp: this.#inLineOf(first - 1, column),
      ArrowDown: this.#inLineOf(last + 1, column),
      Home: first,
      End: last,
    };
    const target = targets[key];
    if (target === undefined) return;
    this.head = target;
    if (!extend) this.anchor = target;
  }

  /**
   * The word at `column`, in the line that holds the word `index`.
   * @param {number} index
   * @param {number} column
   */
  #inLineOf(index, column) {
    if (index < 0 || index >= this.words.length) return this.head;
    const { line } = this.words[index];
    return Math.max(
      this.words.findIndex((word) => word.line === line),
      this.words.findLastIndex((word) => word.line === line && word.column <= column),
    );
  }
}
