// Where the person is, and what each command does. Nothing here touches the page.

import { fromSelected, fromTyped } from "./convert.js";
import { accepted, corrected, spliced } from "./edits.js";
import { entriesOf, surenessOf } from "./entries.js";
import { asText, keyOf, parseJson, partAt, typeOf } from "./json.js";
import { Picker } from "./picker.js";
import { partSchema, Schemas } from "./schema.js";
import { Store } from "./store.js";

/** @import { Converted } from "./convert.js" */
/** @import { Data, Draft, Entry, Json, Span, Steps } from "./types.js" */

export class Review {
  /** @type {Draft} */
  draft = { value: null, notes: {} };
  /** @type {Entry[]} */
  entries = [];
  /**
   * Why each part of the draft breaks the schema, by its key.
   * @type {Map<string, string>}
   */
  problems = new Map();
  /** The index of the chosen entry. */
  cursor = 0;
  /** @type {{ text: string, refusal?: string, span?: Span } | undefined} */
  editing;
  /** @type {Picker | undefined} */
  picker;
  /** What the last command has to say. */
  message = "";

  /** @param {Data} data */
  constructor(data) {
    this.store = new Store(data);
    this.schemas = new Schemas(data.schema, data.isList);
    this.open(this.store.place.current);
  }

  get item() {
    return this.store.data.items[this.store.place.current];
  }

  get work() {
    return this.store.works[this.store.place.current];
  }

  get entry() {
    return this.entries[this.cursor];
  }

  /** The indexes of the documents to go through, in order. */
  get queue() {
    const { data, place } = this.store;
    return place.isRandom ? data.randomOrder.slice(0, place.dealt) : [...data.items.keys()];
  }

  /**
   * Opens a document at its least sure field.
   * @param {number} index
   */
  open(index) {
    if (this.store.place.isRandom && !this.queue.includes(index))
      this.store.move({ isRandom: false });
    this.store.move({ current: index });
    this.#layOut();
    const sureness = this.entries.map(({ key }) =>
      this.problems.has(key) ? -Infinity : surenessOf(this.draft.notes[key]),
    );
    this.choose(sureness.indexOf(sureness.reduce((a, b) => Math.min(a, b))));
  }

  /** @param {number} by */
  turn(by) {
    const position = this.queue.indexOf(this.store.place.current) + by;
    if (position >= 0 && position < this.queue.length) this.open(this.queue[position]);
  }

  /** @param {number} [size] The size of a random sample to go through. Without it, all are. */
  deal(size) {
    this.store.move(size ? { isRandom: true, dealt: size } : { isRandom: false });
    this.open(this.queue.find((index) => this.#isDue(index)) ?? this.queue[0]);
  }

  /** @param {number} cursor */
  choose(cursor) {
    this.cursor = Math.max(0, Math.min(cursor, this.entries.length - 1));
    this.cancel();
  }

  cancel() {
    this.editing = undefined;
    this.picker = undefined;
  }

  /** Confirms the document as a whole, and opens the next one that is not confirmed. */
  confirm() {
    const { store, queue } = this;
    if (this.item.text === null) {
      this.message = "A document that could not be read cannot be a label. Press → to skip it.";
      return;
    }
    if (this.item.draft.value === null && !this.work.draft && !this.work.confirmed) {
      this.message = "Nothing is filled in. If the document has no values, accept a field first.";
      return;
    }
    if (this.problems.size > 0) {
      const [[key, problem]] = this.problems;
      this.choose(this.entries.findIndex((entry) => entry.key === key));
      this.message = `Not confirmed: ${key.replace(/^\./, "") || "the value"} breaks the schema. ${problem}`;
      return;
    }
    // The run's own value need not be stored, which leaves the browser room for many documents.
    const isAsGiven =
      !this.work.draft && asText(this.draft.value) === asText(this.item.draft.value);
    store.change(store.place.current, {
      confirmed: true,
      draft: isAsGiven ? undefined : this.draft,
    });
    const position = queue.indexOf(store.place.current);
    const rest = [...queue.slice(position), ...queue.slice(0, position)];
    const next = rest.find((index) => this.#isDue(index));
    this.message =
      next === undefined ? "All are confirmed. Press S to save." : `Confirmed ${this.item.id}`;
    this.open(next ?? store.place.current);
  }

  accept() {
    const problem = this.problems.get(this.entry.key);
    if (problem) {
      this.message = `Not accepted. ${problem}`;
      return;
    }
    this.#change(accepted(this.draft, this.entry.steps), this.entry.steps, this.work.confirmed);
    this.choose(this.cursor + 1);
  }

  edit() {
    const { kind, schema, steps, value } = this.entry;
    if (kind === "group" && value === null) {
      this.#change(corrected(this.draft, steps, this.schemas.completed(schema, null)), steps);
    } else {
      this.editing = { text: asText(value) };
    }
  }

  /** @param {string} text What is in the editor. For a choice, that is its JSON. */
  apply(text) {
    const { schema } = this.entry;
    const converted = this.schemas.choices(schema)
      ? { value: /** @type {Json} */ (parseJson(text)) }
      : fromTyped(this.#shapeOfEntry(), text);
    this.#offer(converted, text, this.editing?.span);
  }

  /** @param {number} offset Where in the text to start selecting with the keyboard. */
  pick(offset) {
    if (this.item.text?.trim()) this.picker = new Picker(this.item.text, offset);
    else this.message = "This document has no text to select.";
  }

  /** @param {Span} span The part of the text that becomes the field's value. */
  take([start, end]) {
    const selected = this.item.text?.slice(start, end) ?? "";
    const text = selected.trim();
    const from = start + selected.indexOf(text);
    const { schema } = this.entry;
    const choice = this.schemas
      .choices(schema)
      ?.find((it) => asText(it).toLowerCase() === text.toLowerCase());
    const converted =
      choice === undefined ? fromSelected(this.#shapeOfEntry(), text) : { value: choice };
    this.#offer(converted, text, [from, from + text.length]);
  }

  /** Empties a field in the way that its schema allows: with null, by leaving it out, or with `[]`. */
  clear() {
    const { kind, schema, steps, isOptional } = this.entry;
    const mayBeNull = this.schemas.problems(schema, null).length === 0;
    const parent = this.#shapeAt(steps.slice(0, -1));
    const isListed = Object.hasOwn(parent.properties ?? {}, steps.at(-1) ?? "");
    const isLeftOut = isOptional && !(mayBeNull && isListed);
    const empty = kind === "list" ? [] : isLeftOut ? undefined : null;
    this.#change(corrected(this.draft, steps, empty), steps);
  }

  /** Adds a blank row at the end of the chosen list, or after the chosen row. */
  addRow() {
    const { kind, steps, value } = this.entry;
    const row =
      kind === "list" ? [...steps, Array.isArray(value) ? value.length - 1 : -1] : this.#row();
    if (!row) return;
    const [list, index] = [row.slice(0, -1), Number(row.at(-1)) + 1];
    const blank = this.schemas.completed(partSchema(this.#shapeAt(list), index), null);
    this.#change(spliced(this.draft, list, index, 0, [blank]), [...list, index]);
    if (this.entry.kind === "row") this.choose(this.cursor + 1);
  }

  removeRow() {
    const row = this.#row();
    if (!row) return;
    this.#change(spliced(this.draft, row.slice(0, -1), Number(row.at(-1)), 1, []), row);
    this.message = "Removed the row. Press U to undo.";
  }

  /** Goes back to what the run gave. Like any other change, that can be undone. */
  reset() {
    this.store.change(this.store.place.current, { confirmed: false });
    this.open(this.store.place.current);
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    const index = this.store[direction]();
    if (index === undefined) {
      this.message = `There is nothing to ${direction}.`;
    } else if (index === this.store.place.current) {
      this.refresh();
    } else {
      this.open(index);
    }
  }

  /** Shows the open document as the store now has it. */
  refresh() {
    const { key } = this.entry;
    this.#layOut();
    this.#chooseKey(key);
  }

  /**
   * Sets the chosen field, or opens the editor with the reason why not.
   * @param {Converted} converted
   * @param {string} text
   * @param {Span | undefined} span
   */
  #offer(converted, text, span) {
    const { schema, steps } = this.entry;
    const value = "value" in converted ? converted.value : undefined;
    if (value === null) {
      this.clear();
      return;
    }
    const refusal =
      "refusal" in converted
        ? converted.refusal
        : this.schemas.problems(schema, converted.value).at(0)?.message;
    this.cancel();
    if (refusal) this.editing = { text, refusal, span };
    else this.#change(corrected(this.draft, steps, value, span), steps);
  }

  /**
   * Whether a document is still to be confirmed, and can be.
   * @param {number} index
   */
  #isDue(index) {
    return !this.store.works[index].confirmed && this.store.data.items[index].text !== null;
  }

  /** Where the schema names no type, a correction keeps that of the value. */
  #shapeOfEntry() {
    const { schema, value } = this.entry;
    return { type: value === null ? [] : typeOf(value), ...this.schemas.shape(schema, value) };
  }

  /** The way to the innermost row that holds the chosen entry. */
  #row() {
    const { steps } = this.entry;
    const depth = steps.findLastIndex((step) => typeof step === "number");
    if (depth < 0) this.message = "Choose a list or one of its rows first.";
    return depth < 0 ? undefined : steps.slice(0, depth + 1);
  }

  /** @param {Steps} steps */
  #shapeAt(steps) {
    const schema =
      this.entries.find(({ key }) => key === keyOf(steps))?.schema ?? this.schemas.root;
    return this.schemas.shape(schema, partAt(this.draft.value, steps));
  }

  /**
   * @param {Draft} draft
   * @param {Steps} steps The entry to choose afterwards, wherever the change has put it.
   * @param {boolean} confirmed A correction reopens a confirmed document.
   */
  #change(draft, steps, confirmed = false) {
    if (this.work.confirmed && !confirmed)
      this.message = "Press Enter to confirm this document again.";
    this.store.change(this.store.place.current, { confirmed, draft });
    this.#layOut();
    this.#chooseKey(keyOf(steps));
  }

  /** @param {string} key */
  #chooseKey(key) {
    const index = this.entries.findIndex((entry) => entry.key === key);
    this.choose(index < 0 ? this.cursor : index);
  }

  #layOut() {
    const { value, notes } = this.work.draft ?? this.item.draft;
    this.draft = { value: this.schemas.completed(this.schemas.root, value), notes };
    this.entries = entriesOf(this.schemas, this.draft);
    const problems = this.schemas.problems(this.schemas.root, this.draft.value);
    this.problems = new Map(problems.map(({ key, message }) => [key, message]));
  }
}
