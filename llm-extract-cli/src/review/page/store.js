// A person's work on each document. It is kept in the browser, so that it survives a reload.

import { parseJson } from "./json.js";

/** @import { Data, Item, Work } from "./types.js" */
/** @typedef {{ index: number, work: Work }} Snapshot A document's work before a change. */
/** @typedef {{ current: number, dealt: number, isRandom: boolean, isUnsaved: boolean }} Place */

const STORAGE_PREFIX = "llm-extract-review-1:";

export class Store {
  /** @type {Snapshot[]} */
  #past = [];
  /** @type {Snapshot[]} */
  #future = [];
  /** True once the browser has refused to keep something. */
  isFailing = false;

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.works = data.items.map((item) => this.#readWork(item));
    /** @type {Place} */
    this.place = this.#read(data.digest, {
      current: 0,
      dealt: 0,
      isRandom: false,
      isUnsaved: false,
    });
  }

  /**
   * Takes in what another tab has stored. All else stays, since the browser may have refused it.
   * @param {string | null} key
   * @returns {number} The index of the document that changed, or -1.
   */
  reread(key) {
    if (key === STORAGE_PREFIX + this.data.digest) {
      const { dealt, isUnsaved } = this.#read(this.data.digest, this.place);
      this.place = { ...this.place, dealt, isUnsaved };
    }
    const index = this.data.items.findIndex(({ digest }) => key === STORAGE_PREFIX + digest);
    if (index >= 0) this.works[index] = this.#readWork(this.data.items[index]);
    return index;
  }

  /** @param {Partial<Place>} change */
  move(change) {
    this.place = { ...this.place, ...change };
    this.#write(this.data.digest, this.place);
  }

  /**
   * @param {number} index
   * @param {Work} work
   */
  change(index, work) {
    this.#future = [];
    this.#past.push(this.#swap({ index, work }));
  }

  /** Returns the index of the document that changed, if there was anything to undo. */
  undo() {
    return this.#travel(this.#past, this.#future);
  }

  /** Returns the index of the document that changed, if there was anything to redo. */
  redo() {
    return this.#travel(this.#future, this.#past);
  }

  /** Removes all of this page's work from the browser. */
  forget() {
    for (const { digest } of [this.data, ...this.data.items]) {
      localStorage.removeItem(STORAGE_PREFIX + digest);
    }
  }

  /**
   * @param {Snapshot[]} from
   * @param {Snapshot[]} to
   */
  #travel(from, to) {
    const snapshot = from.pop();
    if (snapshot) to.push(this.#swap(snapshot));
    return snapshot?.index;
  }

  /**
   * @param {Snapshot} snapshot
   * @returns {Snapshot} What it replaced.
   */
  #swap({ index, work }) {
    const replaced = { index, work: this.works[index] };
    this.works[index] = work;
    this.#write(this.data.items[index].digest, work);
    if (work.confirmed || replaced.work.confirmed) this.move({ isUnsaved: true });
    return replaced;
  }

  /**
   * @param {Item} item
   * @returns {Work}
   */
  #readWork({ digest, state }) {
    return this.#read(digest, { confirmed: state === "labelled" });
  }

  /**
   * @template T
   * @param {string} digest
   * @param {T} otherwise
   * @returns {T}
   */
  #read(digest, otherwise) {
    try {
      const stored = localStorage.getItem(STORAGE_PREFIX + digest);
      return stored === null ? otherwise : /** @type {T} */ (parseJson(stored));
    } catch {
      this.isFailing = true;
      return otherwise;
    }
  }

  /**
   * @param {string} digest
   * @param {Work | Place} value
   */
  #write(digest, value) {
    try {
      localStorage.setItem(STORAGE_PREFIX + digest, JSON.stringify(value));
    } catch {
      this.isFailing = true;
    }
  }
}
