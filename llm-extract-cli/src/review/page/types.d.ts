/** A whole number that is too large for a `number`, kept as its digits. */
export interface RawNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | number | string | RawNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** The way from a value's root to one of its parts. */
export type Steps = (string | number)[];

/** A start and an end in a document's text, in UTF-16 code units. */
export type Span = [number, number];

/** The JSON Schema keywords that the page understands. */
export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  enum?: Json[];
  const?: Json;
  description?: string;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
}

/** A way in which the part of a value at `key` breaks the schema. */
export interface Problem {
  key: string;
  message: string;
}

/** What is known about one part of a value, from the run and from the person. */
export interface Note {
  span?: Span;
  reasons?: string[];
  confidence?: number;
  status?: "accepted" | "corrected";
  /** What the model gave, if it was corrected. */
  was?: Json;
}

/** A value with its notes, which are keyed as `.lines[2].amount`. */
export interface Draft {
  value: Json;
  notes: Record<string, Note>;
}

/** What a person has done to one document. Without a draft, the run's own still stands. */
export interface Work {
  confirmed: boolean;
  draft?: Draft;
}

/** A word's start, end and page, then its left, top, width and height as shares of the page. */
export type Word = [number, number, number, number, number, number, number];

/** One document with its result. */
export interface Item {
  id: string;
  /** A digest of all that the person's work on it depends on. */
  digest: string;
  /** Null if the document could not be read. */
  text: string | null;
  state: "failed" | "changed" | "doubted" | "clear" | "labelled";
  notices: string[];
  draft: Draft;
  /** The page's number, and the id of the element that holds its picture. */
  pictures: [number, string][];
  words: Word[];
}

/** A line of the labels that were carried in. */
export interface EarlierLabel {
  id: string;
  line: string;
  picked: boolean;
}

/** All that the command puts in the page. */
export interface Data {
  digest: string;
  schema: Schema;
  /** True if each value is a list, of which the schema describes one item. */
  isList: boolean;
  /** The least sure come first. */
  items: Item[];
  /** Indexes of items. Any start of this list is a random sample of the whole run. */
  randomOrder: number[];
  /** False if some inputs are not in the page, or if all of them were labelled before. */
  isWholeRun: boolean;
  earlier: EarlierLabel[];
  notices: string[];
}

/** One line of the list of fields. */
export interface Entry {
  kind: "field" | "group" | "list" | "row";
  steps: Steps;
  key: string;
  name: string;
  schema: Schema;
  value: Json;
  /** Whether its object may leave it out. */
  isOptional: boolean;
}

declare global {
  interface JSON {
    rawJSON(text: string): RawNumber;
    isRawJSON?(value: unknown): value is RawNumber;
  }
}
