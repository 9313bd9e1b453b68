// Follows a JSON Schema through its references and alternatives.

import { isObject, isSame, keyOf, partAt } from "./json.js";
import { allowedValues, brokenRule, compiled, typesOf } from "./rules.js";

/** @import { Json, Problem, Schema, Steps } from "./types.js" */

/**
 * The schema of one part of a value.
 * @param {Schema} shape From `Schemas.shape`.
 * @param {string | number} step
 * @returns {Schema}
 */
export function partSchema(shape, step) {
  if (typeof step === "number") return shape.prefixItems?.[step] ?? shape.items ?? {};
  if (shape.properties && Object.hasOwn(shape.properties, step)) return shape.properties[step];
  const patterns = Object.entries(shape.patternProperties ?? {});
  const matching = patterns.find(([pattern]) => compiled(pattern)?.test(step))?.[1];
  const others = shape.additionalProperties ?? true;
  return matching ?? (typeof others === "object" ? others : { type: others ? [] : "null" });
}

/**
 * One schema with the keywords of both.
 * @param {Schema} first
 * @param {Schema} second
 * @returns {Schema}
 */
function merged(first, second) {
  const both = { ...first, ...second };
  if (first.properties && second.properties) {
    both.properties = { ...first.properties, ...second.properties };
  }
  if (first.required && second.required) both.required = [...first.required, ...second.required];
  return both;
}

/** A root schema, and the schemas inside it. */
export class Schemas {
  /**
   * @param {Schema} given The schema that references point into.
   * @param {boolean} isList Whether a whole value is a list of what it describes.
   */
  constructor(given, isList) {
    this.given = given;
    /** @type {Schema} */
    this.root = isList ? { type: "array", items: given } : given;
  }

  /**
   * The schema as a list of alternatives, none of which has a reference or alternatives of its own.
   * @param {Schema} schema
   * @returns {Schema[]}
   */
  alternatives({ $ref, allOf = [], anyOf, oneOf, ...own }) {
    const parts = [...($ref ? [this.#target($ref)] : []), ...allOf];
    const factors = [
      ...parts.map((part) => this.alternatives(part)),
      ...[anyOf, oneOf].flatMap((list) =>
        list ? [list.flatMap((it) => this.alternatives(it))] : [],
      ),
    ];
    return factors.reduce(
      (sofar, factor) => sofar.flatMap((first) => factor.map((second) => merged(first, second))),
      [own],
    );
  }

  /**
   * The alternative that best describes the value. For an empty value, that is the first one that
   * could hold something.
   * @param {Schema} schema
   * @param {Json} value
   * @returns {Schema}
   */
  shape(schema, value) {
    const shapes = this.alternatives(schema).filter((shape) => shape.type !== "null");
    if (shapes.length < 2 || value === null) return shapes[0] ?? schema;
    const misfits = shapes.map((shape) => this.#misfit(shape, value));
    const best = shapes[misfits.indexOf(Math.min(...misfits))];
    // A tag offers every alternative's value, so that a person can switch to another.
    const properties = Object.entries(best.properties ?? {}).map(([name, property]) => {
      const tags = shapes.map((shape) => partSchema(shape, name));
      const isTag = tags.every((tag) => allowedValues(tag)?.length === 1);
      return /** @type {const} */ ([name, isTag ? { anyOf: tags } : property]);
    });
    return best.properties ? { ...best, properties: Object.fromEntries(properties) } : best;
  }

  /**
   * The values to choose among, if the schema allows only a few.
   * @param {Schema} schema
   */
  choices(schema) {
    const lists = this.alternatives(schema).map((shape) => {
      const types = typesOf(shape).filter((type) => type !== "null");
      if (shape.type === "null") return [];
      return allowedValues(shape) ?? (isSame(types, ["boolean"]) ? [true, false] : undefined);
    });
    const choices = lists.flatMap((list) => list ?? []).filter((choice) => choice !== null);
    return lists.every(Boolean) && choices.length > 0 ? choices : undefined;
  }

  /**
   * Each way in which the value breaks the schema.
   * @param {Schema} schema
   * @param {Json} value
   * @param {Steps} steps Where the value is.
   * @returns {Problem[]}
   */
  problems(schema, value, steps = []) {
    const found = this.alternatives(schema).map((shape) => this.#problems(shape, value, steps));
    if (found.length === 1) return found[0];
    if (found.some((problems) => problems.length === 0)) return [];
    const choices = this.choices(schema);
    return this.#problems(choices ? { enum: choices } : this.shape(schema, value), value, steps);
  }

  /**
   * The value with each required field present, though empty. From null, it makes a blank group
   * or list if the schema asks for one.
   * @param {Schema} schema
   * @param {Json} value
   * @returns {Json}
   */
  completed(schema, value) {
    const shape = this.shape(schema, value);
    const types = typesOf(shape);
    if (value === null && types.includes("array")) return [];
    const object = value ?? (types.includes("object") || shape.properties ? {} : null);
    if (!isObject(object)) return object;
    const missing = (shape.required ?? []).filter((name) => !Object.hasOwn(object, name));
    const blanks = missing.map((name) => {
      const part = partSchema(shape, name);
      const mayBeEmpty = this.problems(part, null).length === 0;
      return /** @type {const} */ ([name, mayBeEmpty ? null : this.completed(part, null)]);
    });
    return { ...object, ...Object.fromEntries(blanks) };
  }

  /**
   * @param {Schema} shape
   * @param {Json} value
   * @param {Steps} steps
   * @returns {Problem[]}
   */
  #problems(shape, value, steps) {
    const message = brokenRule(shape, value);
    /** @type {Steps} */
    let parts = Array.isArray(value) ? [...value.keys()] : [];
    if (isObject(value)) parts = [...new Set([...Object.keys(value), ...(shape.required ?? [])])];
    const inner = parts.flatMap((step) =>
      this.problems(partSchema(shape, step), partAt(value, [step]), [...steps, step]),
    );
    return message ? [{ key: keyOf(steps), message }, ...inner] : inner;
  }

  /**
   * How badly an alternative fits. A wrong type or tag outweighs any number of other problems.
   * @param {Schema} shape
   * @param {Json} value
   */
  #misfit(shape, value) {
    const hasWrongTag = Object.entries(shape.properties ?? {}).some(
      ([name, tag]) => allowedValues(tag)?.length === 1 && brokenRule(tag, partAt(value, [name])),
    );
    const isOther = hasWrongTag || brokenRule({ type: shape.type }, value);
    return isOther ? Infinity : this.#problems(shape, value, []).length;
  }

  /** @param {string} reference A JSON Pointer into the root, such as `#/$defs/line`. */
  #target(reference) {
    const steps = decodeURIComponent(reference).split("/").slice(1);
    const names = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    return /** @type {Schema} */ (partAt(/** @type {Json} */ (this.given), names) ?? {});
  }
}
