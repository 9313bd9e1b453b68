//! The keywords of JSON Schema, in all its drafts, and our own.

use crate::json::Tree;

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// A value that does not affect what is valid, such as a title.
    Annotation,
    Rule,
    Reference,
    /// Schemas by name, which apply only where they are referred to.
    Definitions,
    /// One schema or a list of them.
    Schemas(AppliesTo),
    NamedSchemas(AppliesTo),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppliesTo {
    SameValue,
    /// A part of the value: an item, a key or a key's value.
    Inside,
}

pub const GROUNDED: &str = "x-grounded";
pub const SCALE: &str = "x-scale";
pub const COMPARE: &str = "x-compare";

/// The names that `type` may have.
pub const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

/// The keywords that limit a value by themselves, without any subschema.
pub const LIMITS: [&str; 14] = [
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

/// What `keyword` holds, or `None` if it is unknown.
pub fn holds(keyword: &str) -> Option<Holds> {
    use AppliesTo::{Inside, SameValue};
    Some(match keyword {
        "$schema" | "$id" | "id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor"
        | "$vocabulary" | "$comment" | "title" | "description" | "default" | "examples"
        | "deprecated" | "readOnly" | "writeOnly" | "contentEncoding" | "contentMediaType"
        | "contentSchema" => Holds::Annotation,
        // No draft has these, but OpenAPI, Pydantic, Zod and their converters write them.
        "nullable"
        | "discriminator"
        | "example"
        | "enumNames"
        | "markdownDescription"
        | "errorMessage"
        | "propertyOrdering" => Holds::Annotation,
        GROUNDED | SCALE | COMPARE => Holds::Annotation,
        "$ref" | "$dynamicRef" | "$recursiveRef" => Holds::Reference,
        "$defs" | "definitions" => Holds::Definitions,
        "type" | "enum" | "const" | "required" | "minContains" | "maxContains"
        | "dependentRequired" => Holds::Rule,
        _ if LIMITS.contains(&keyword) => Holds::Rule,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Holds::Schemas(SameValue),
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames" => Holds::Schemas(Inside),
        "properties" | "patternProperties" => Holds::NamedSchemas(Inside),
        "dependencies" | "dependentSchemas" => Holds::NamedSchemas(SameValue),
        _ => return None,
    })
}

/// The number of zeros in the value of `x-scale`, if that is a power of ten.
pub fn decimals(scale: &Tree) -> Option<u32> {
    let factor: u64 = scale.to_string().parse().ok()?;
    factor.checked_ilog10().filter(|&zeros| 10_u64.pow(zeros) == factor)
}
