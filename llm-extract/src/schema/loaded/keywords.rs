//! The keywords that a schema may have. Any other is refused, since it may have been meant as a rule.

use jsonschema::Draft;

use crate::json::Tree;

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    /// Something that has no bearing on what is valid.
    Remark,
    /// A name for references to use.
    Name,
    Rule,
    Reference,
    /// Schemas by name, which apply only where they are referred to.
    Definitions,
    /// One schema or a list of them.
    Schemas(AppliesTo),
    NamedSchemas(AppliesTo),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AppliesTo {
    SameValue,
    /// An item, a key or a key's value.
    Inside,
}

pub(super) const GROUNDED: &str = "x-grounded";
pub(super) const SCALE: &str = "x-scale";
pub(super) const COMPARE: &str = "x-compare";

/// The number of zeros in the value of `x-scale`, if that is a power of ten.
pub(super) fn decimals(scale: &Tree) -> Option<u32> {
    let factor: u64 = scale.to_string().parse().ok()?;
    factor.checked_ilog10().filter(|&zeros| 10_u64.pow(zeros) == factor)
}

/// What `keyword` holds, or why a schema of this draft cannot have it.
pub(super) fn holds(keyword: &str, draft: Draft) -> Result<Holds, &'static str> {
    use AppliesTo::{Inside, SameValue};
    let (holds, only_in) = match keyword {
        "$schema" | "$comment" | "title" | "description" | "default" | "examples"
        | "deprecated" | "readOnly" | "writeOnly" | "contentEncoding" | "contentMediaType"
        | "contentSchema" => (Holds::Remark, None),
        // No draft has these, but Pydantic, Zod and their converters write them.
        "discriminator"
        | "id"
        | "example"
        | "enumNames"
        | "markdownDescription"
        | "errorMessage"
        | "propertyOrdering" => (Holds::Remark, None),
        _ if keyword.starts_with("x-") => (Holds::Remark, None),
        "$id" => (Holds::Name, None),
        "$anchor" | "$dynamicAnchor" => (Holds::Name, Some(Draft::Draft202012)),
        "$ref" => (Holds::Reference, None),
        "$defs" | "definitions" => (Holds::Definitions, None),
        "type" | "enum" | "const" | "required" | "format" | "pattern" | "minLength"
        | "maxLength" | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum"
        | "multipleOf" | "minItems" | "maxItems" | "uniqueItems" | "minProperties"
        | "maxProperties" => (Holds::Rule, None),
        "minContains" | "maxContains" | "dependentRequired" => {
            (Holds::Rule, Some(Draft::Draft202012))
        }
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
            (Holds::Schemas(SameValue), None)
        }
        "items" | "contains" | "additionalProperties" | "propertyNames" => {
            (Holds::Schemas(Inside), None)
        }
        "additionalItems" => (Holds::Schemas(Inside), Some(Draft::Draft7)),
        "prefixItems" | "unevaluatedItems" | "unevaluatedProperties" => {
            (Holds::Schemas(Inside), Some(Draft::Draft202012))
        }
        "properties" | "patternProperties" => (Holds::NamedSchemas(Inside), None),
        "dependencies" => (Holds::NamedSchemas(SameValue), None),
        "dependentSchemas" => (Holds::NamedSchemas(SameValue), Some(Draft::Draft202012)),
        "$dynamicRef" | "$recursiveRef" => {
            return Err("its target depends on the value; use `$ref`");
        }
        "$vocabulary" => return Err("only the standard vocabularies are supported"),
        "nullable" => return Err("it is OpenAPI's; add \"null\" to `type`"),
        _ => {
            return Err("it is no keyword of JSON Schema, and would not be enforced; \
                if it is only a remark, start its name with `x-`");
        }
    };
    match only_in {
        Some(Draft::Draft7) if draft != Draft::Draft7 => {
            Err("it belongs to draft 7, and this schema is of draft 2020-12")
        }
        Some(Draft::Draft202012) if draft == Draft::Draft7 => {
            Err("it belongs to draft 2020-12, and this schema is of draft 7")
        }
        _ => Ok(holds),
    }
}

/// The draft that a `$schema` names, if it is one of the two.
pub(super) fn draft(uri: &str) -> Option<Draft> {
    match uri.split_once("://json-schema.org/")?.1.trim_end_matches('#') {
        "draft-07/schema" => Some(Draft::Draft7),
        "draft/2020-12/schema" => Some(Draft::Draft202012),
        _ => None,
    }
}
