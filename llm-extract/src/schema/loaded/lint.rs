//! Refuses likely mistakes in a schema, and says what to write instead. Anything else that will be
//! ignored gets a remark.

use std::collections::HashMap;

use super::typos;
use super::validator::is_number_format;
use crate::json::Tree;
use crate::schema::SchemaError;
use crate::schema::import::keywords::{self, AppliesTo, COMPARE, GROUNDED, Holds, SCALE, TYPES};
use crate::schema::import::survey::{Id, Member, Survey};
use crate::schema::import::{marks, words};
use crate::text::{Printable, excerpt};

const EXAMPLE: &str = r#"{"type": "object", "properties": {"vendor": {"type": "string"}}}"#;

/// Returns the remarks on a schema, or the first mistake in it.
pub(super) fn check(survey: &Survey<'_>) -> Result<Vec<String>, SchemaError> {
    check_root(survey)?;
    let mut lint = Lint { survey, remarks: HashMap::new() };
    for id in survey.used() {
        lint.subschema(id)?;
    }
    let mut remarks: Vec<_> = lint.remarks.into_iter().map(|(what, at)| (at, what)).collect();
    remarks.sort();
    let remark = |((first, count), what): ((Id, usize), String)| {
        let place = excerpt(&survey.pointer(first), 200);
        let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        Printable(&format!("{what} (at {place}{more})")).to_string()
    };
    Ok(remarks.into_iter().map(remark).collect())
}

/// Refuses a file that would allow any value, because it is not a schema at all.
fn check_root(survey: &Survey<'_>) -> Result<(), SchemaError> {
    let is_unknown = |key: &str| keywords::holds(key).is_none() && !key.starts_with("x-");
    let mut unknown = survey.entries(0).iter().filter(|(key, _)| is_unknown(key));
    let has_rule = survey.entries(0).iter().any(|(key, _)| {
        !matches!(keywords::holds(key), None | Some(Holds::Annotation | Holds::Definitions))
    });
    let names_type = |value: &Tree| matches!(value, Tree::Text(name) if TYPES.contains(&&**name));
    let is_outline = unknown.clone().any(|(_, value)| names_type(value))
        && survey.get(0, "properties").is_none();
    if survey.get(0, "$schema").is_some() || has_rule && !is_outline {
        return Ok(());
    }
    if let Some((key, _)) = unknown.clone().find(|(_, value)| value.get("properties").is_some()) {
        return Err(survey.refuse(0, key, "the schema seems to be under this key; give only that"));
    }
    match unknown.next() {
        Some((key, value)) if typos::keyword(key, value).is_none() => {
            let why = format!("it is no keyword; fields go under `properties`, as in {EXAMPLE}");
            Err(survey.refuse(0, key, &why))
        }
        _ => Ok(()),
    }
}

struct Lint<'s, 't> {
    survey: &'s Survey<'t>,
    /// Each remark, with the first subschema that it is about and the number of them.
    remarks: HashMap<String, (Id, usize)>,
}

impl Lint<'_, '_> {
    fn remark(&mut self, id: Id, what: String) {
        self.remarks.entry(what).or_insert((id, 0)).1 += 1;
    }

    fn subschema(&mut self, id: Id) -> Result<(), SchemaError> {
        let survey = self.survey;
        let advice = match (survey.all[id].tree, survey.all[id].place.map(|place| place.member)) {
            (Tree::Object(_) | Tree::Bool(_), _) => None,
            (Tree::List(_), Some(Member::Name("required"))) => {
                Some("`required` goes beside `properties`, and not inside it".to_owned())
            }
            (Tree::Text(name), _) => Some(format!("write {{{}}}", spelled(name))),
            _ => Some(format!("write one such as {EXAMPLE}")),
        };
        if let Some(advice) = advice {
            return Err(survey.refuse_whole(id, &format!("a schema is an object; {advice}")));
        }
        for (key, value) in survey.entries(id) {
            self.entry(id, key, value).map_err(|why| survey.refuse(id, key, &why))?;
        }
        self.required(id).map_err(|why| survey.refuse(id, "required", &why))
    }

    fn entry(&mut self, id: Id, key: &str, value: &Tree) -> Result<(), String> {
        let is_draft_3 = self.survey.text(0, "$schema").is_some_and(|uri| uri.contains("draft-03"));
        let why = match (key, value) {
            ("type", _) => return check_type(value),
            (GROUNDED | COMPARE, Tree::Bool(_)) => return Ok(()),
            (GROUNDED, Tree::Text(how)) if how == "soft" || how == "quote" => return Ok(()),
            (GROUNDED, _) => r#"it is true, false, "soft" or "quote""#,
            (COMPARE, _) => "it is true or false",
            (SCALE, _) if !marks(self.survey, id).is_copied => {
                self.remark(id, format!("`{SCALE}` has no effect without `\"{GROUNDED}\": true`"));
                return Ok(());
            }
            (SCALE, _) if keywords::decimals(value).is_none() => {
                "it is a power of ten, such as 100 for an amount in cents"
            }
            ("format", Tree::Text(name)) if name.starts_with("idn-") => {
                "international host names cannot be checked; use a `pattern`"
            }
            ("format", Tree::Text(name)) => {
                if words::of_limit(key, value).is_none() && !is_number_format(name) {
                    self.remark(id, format!("the format {:?} is not checked", excerpt(name, 60)));
                }
                return Ok(());
            }
            ("divisibleBy" | "extends" | "disallow", _) if is_draft_3 => {
                "it belongs to draft 3; write `multipleOf`, `allOf` or `not`"
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", _) if !matches!(value, Tree::List(_)) => {
                "it holds a list of schemas"
            }
            _ => return self.other(id, key, value),
        };
        Err(why.to_owned())
    }

    fn other(&mut self, id: Id, key: &str, value: &Tree) -> Result<(), String> {
        let takes_list = ["items", "prefixItems", "allOf", "anyOf", "oneOf"].contains(&key);
        match (keywords::holds(key), value) {
            (Some(Holds::NamedSchemas(_)), Tree::Object(_)) => {}
            // PHP writes an empty object as `[]`.
            (Some(Holds::NamedSchemas(_)), Tree::List(items)) if items.is_empty() => {}
            (Some(Holds::NamedSchemas(_)), _) => {
                return Err(format!("it holds a schema under each name, as in {EXAMPLE}"));
            }
            (Some(Holds::Schemas(_)), Tree::List(_)) if !takes_list => {
                return Err("it holds one schema, and not a list".to_owned());
            }
            (Some(_), _) => {}
            (None, _) => match typos::keyword(key, value) {
                Some(keyword) => {
                    return Err(format!(
                        "it is no keyword, and would not be enforced; write `{keyword}`"
                    ));
                }
                None if key.starts_with("x-") => {}
                None => {
                    self.remark(id, format!("`{}` is no keyword, and is ignored", excerpt(key, 60)))
                }
            },
        }
        Ok(())
    }

    /// Checks that each required name is among the properties. JSON Schema does not demand that,
    /// but the model would be told nothing about such a key.
    fn required(&mut self, id: Id) -> Result<(), String> {
        let survey = self.survey;
        let shares_value =
            |of: Id| survey.all[of].applies.iter().any(|it| it.1 == AppliesTo::SameValue);
        let may_be_described_elsewhere = shares_value(id)
            || survey.all[id].place.is_some_and(|place| {
                keywords::holds(place.keyword) == Some(Holds::Schemas(AppliesTo::SameValue))
                    || keywords::holds(place.keyword)
                        == Some(Holds::NamedSchemas(AppliesTo::SameValue))
            })
            || survey.get(id, "patternProperties").is_some()
            || matches!(survey.get(id, "additionalProperties"), Some(Tree::Object(_)));
        let (properties, required) = (survey.named(id, "properties"), survey.required(id));
        if may_be_described_elsewhere || properties.is_empty() {
            return Ok(());
        }
        let is_unlisted =
            |name: &&str| survey.member(id, "properties", Member::Name(name)).is_none();
        for name in required.iter().copied().filter(is_unlisted).take(20) {
            let what =
                format!("{:?} is required, but is not among `properties`", excerpt(name, 60));
            let mut names = properties.iter().map(|(own, _)| *own);
            match names.find(|own| typos::is_typo(name, own) && !required.contains(own)) {
                Some(own) => return Err(format!("{what}; did you mean {own:?}?")),
                None if id == 0 => {
                    return Err(format!("{what}; add it there, or take it out of `required`"));
                }
                None => self.remark(id, what),
            }
        }
        Ok(())
    }
}

fn check_type(value: &Tree) -> Result<(), String> {
    let names =
        if let Tree::List(names) = value { &names[..] } else { std::slice::from_ref(value) };
    names.iter().try_for_each(|name| match name {
        Tree::Text(name) if TYPES.contains(&name.as_str()) || name == "any" => Ok(()),
        Tree::Text(name) => Err(format!("{name:?} is no type of JSON; write {}", spelled(name))),
        Tree::Null => Err(r#"write "null" in quotes"#.to_owned()),
        _ => Err("it holds the name of a type; fields go under `properties`".to_owned()),
    })
}

/// The JSON Schema for an informal type name, such as `date` or `int`.
fn spelled(name: &str) -> String {
    let name = name.to_lowercase();
    let (ty, format) = match name.as_str() {
        known if TYPES.contains(&known) => (known, None),
        "date" | "time" | "date-time" | "duration" | "email" | "uri" | "uuid" => {
            ("string", Some(&*name))
        }
        "datetime" | "timestamp" => ("string", Some("date-time")),
        "url" => ("string", Some("uri")),
        "str" | "text" => ("string", None),
        "int" | "long" => ("integer", None),
        "float" | "double" | "decimal" => ("number", None),
        "bool" => ("boolean", None),
        "list" | "tuple" => ("array", None),
        "dict" | "map" => ("object", None),
        _ => return format!(r#""type": one of "{}""#, TYPES.join(r#"", ""#)),
    };
    match format {
        Some(format) => format!(r#""type": "{ty}", "format": "{format}""#),
        None => format!(r#""type": "{ty}""#),
    }
}
