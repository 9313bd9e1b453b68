//! `#[validate(...)]`, in the validator crate's syntax.

use quote::ToTokens;
use syn::{Attribute, Expr, Meta};

use super::{Place, meta};
use crate::errors::Errors;
use crate::model::{Check, Regex, Validation};

/// Each rule with its arguments. The first may also be given as `rule = value`.
const RULES: [(&str, &[&str]); 17] = [
    ("length", &["min", "max", "equal"]),
    ("range", &["min", "max", "exclusive_min", "exclusive_max"]),
    ("email", &[]),
    ("url", &[]),
    ("ip", &["v4", "v6"]),
    ("credit_card", &[]),
    ("non_control_character", &[]),
    ("regex", &["path", "pattern"]),
    ("contains", &["pattern"]),
    ("does_not_contain", &["pattern"]),
    ("must_match", &["other"]),
    ("required", &[]),
    ("nested", &[]),
    ("nest_all_fields", &[]),
    ("skip", &[]),
    ("custom", &["function"]),
    ("schema", &["function", "skip_on_field_errors"]),
];

/// The validator crate's rules that we do not have.
const UNSUPPORTED: [&str; 2] = ["context", "mutable"];

/// The rules that may also be written `rule = true` or `rule = false`.
const SWITCHES: [&str; 3] = ["skip", "nested", "nest_all_fields"];

pub fn read(attrs: &[Attribute], place: Place, errors: &mut Errors) -> Vec<Validation> {
    let items = meta::all(attrs, "validate", errors);
    let mut rules: Vec<_> = items.iter().filter_map(|item| rule(item, place, errors)).collect();
    if let Some(skip) = rules.iter().position(|rule| matches!(rule.check, Check::Skip)) {
        rules = vec![rules.swap_remove(skip)];
    }
    rules
}

struct Arguments<'a> {
    rule: &'a Meta,
    values: Vec<(String, Expr)>,
}

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&Expr> {
        self.values.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    fn flag(&self, name: &str) -> syn::Result<bool> {
        self.get(name).map_or(Ok(false), |value| Ok(meta::code::<syn::LitBool>(value)?.value))
    }

    fn needs(&self, what: &str) -> syn::Error {
        syn::Error::new_spanned(self.rule, format!("`{}` needs {what}", meta::name(self.rule)))
    }

    fn required(&self, name: &str) -> syn::Result<&Expr> {
        self.get(name).ok_or_else(|| self.needs(&format!("`{name} = ...`")))
    }

    /// The limits that are given, each as the `Rule` variant that its argument stands for.
    fn limits(&self, variants: &[(&str, &'static str)]) -> syn::Result<Vec<(&'static str, Expr)>> {
        let given = variants.iter().filter_map(|&(name, variant)| Some((variant, self.get(name)?)));
        let limits: Vec<_> = given
            .map(|(variant, value)| Ok((variant, meta::code(value)?)))
            .collect::<syn::Result<_>>()?;
        if limits.is_empty() { Err(self.needs("a bound, such as `min = 1`")) } else { Ok(limits) }
    }
}

fn rule(item: &Meta, place: Place, errors: &mut Errors) -> Option<Validation> {
    let name = meta::name(item);
    // It tells the validator crate's derive where that crate is.
    if name == "crate" && place == Place::Type {
        return None;
    }
    if let (Meta::NameValue(pair), true) = (item, SWITCHES.contains(&name.as_str())) {
        let is_on = errors.take(meta::code::<syn::LitBool>(&pair.value))?.value;
        return rule(&Meta::Path(pair.path.clone()), place, errors).filter(|_| is_on);
    }
    let Some((_, known)) = RULES.iter().find(|(rule, _)| *rule == name) else {
        match UNSUPPORTED.contains(&name.as_str()) {
            true => errors.at(
                item.path(),
                format!("`{name}` is not supported; remove it, or use `custom(function = ...)`"),
            ),
            false => errors.unknown(item.path(), "rule", &name, &RULES.map(|(rule, _)| rule)),
        }
        return None;
    };
    let home =
        if name == "schema" || name == "nest_all_fields" { Place::Type } else { Place::Field };
    if place != home {
        errors.at(
            item.path(),
            format!("`{name}` goes on a {}, not on a {}", home.name(), place.name()),
        );
        return None;
    }
    if !cfg!(feature = "validator") && ["email", "url", "regex"].contains(&name.as_str()) {
        errors.at(
            item.path(),
            format!(
                "`{name}` needs llm-extract's `validator` feature; turn it on, or use `custom`"
            ),
        );
        return None;
    }
    let arguments = arguments(item, known, errors)?;
    let mut text = |name| arguments.get(name).and_then(|value| errors.take(meta::string(value)));
    let (code, message) = (text("code"), text("message"));
    let check = errors.take(check(&name, &arguments))?;
    Some(Validation { name: item.path().get_ident()?.clone(), check, code, message })
}

fn arguments<'a>(rule: &'a Meta, known: &[&str], errors: &mut Errors) -> Option<Arguments<'a>> {
    let values = match (rule, known.first()) {
        (Meta::Path(_), _) => Vec::new(),
        (Meta::NameValue(pair), Some(&first)) if first != "min" => {
            vec![(first.to_owned(), pair.value.clone())]
        }
        _ => {
            let known = [known, &["code", "message"]].concat();
            let items = meta::items(rule, errors);
            let mut values: Vec<(String, Expr)> = Vec::new();
            for item in &items {
                let name = meta::name(item);
                if !known.contains(&name.as_str()) {
                    errors.unknown(item.path(), "argument", &name, &known);
                } else if values.iter().any(|(seen, _)| *seen == name) {
                    errors.at(item.path(), format!("`{name}` is given twice; remove one"));
                } else {
                    values
                        .extend(errors.take(meta::value(item)).map(|value| (name, value.clone())));
                }
            }
            let is_empty = rule.require_list().is_ok_and(|list| list.tokens.is_empty());
            // After a bad argument the rule is dropped, or it would also be reported as missing
            // one.
            (values.len() == items.len() && (is_empty || !items.is_empty())).then_some(values)?
        }
    };
    Some(Arguments { rule, values })
}

fn check(name: &str, arguments: &Arguments<'_>) -> syn::Result<Check> {
    Ok(match name {
        "length" if arguments.get("equal").is_none() => {
            Check::Length(arguments.limits(&[("min", "MinLength"), ("max", "MaxLength")])?)
        }
        "length" if arguments.get("min").or(arguments.get("max")).is_some() => {
            return Err(arguments.needs("either `equal`, or `min` and `max`"));
        }
        "length" => {
            Check::Length(arguments.limits(&[("equal", "MinLength"), ("equal", "MaxLength")])?)
        }
        "range" => Check::Range(arguments.limits(&[
            ("min", "Min"),
            ("exclusive_min", "Above"),
            ("max", "Max"),
            ("exclusive_max", "Below"),
        ])?),
        "email" => Check::Email,
        "url" => Check::Url,
        "ip" => Check::Format(match (arguments.flag("v4")?, arguments.flag("v6")?) {
            (true, false) => "Ipv4",
            (false, true) => "Ipv6",
            _ => "Ip",
        }),
        "credit_card" => Check::Format("CreditCard"),
        "non_control_character" => Check::Format("NoControl"),
        "regex" => Check::Regex(match (arguments.get("path"), arguments.get("pattern")) {
            (Some(path), None) => Regex::Path(meta::code::<Expr>(path)?.into_token_stream()),
            (None, Some(pattern)) => match meta::as_string(pattern) {
                Some(literal) => Regex::Pattern(literal.clone()),
                None => Regex::Path(pattern.to_token_stream()),
            },
            _ => return Err(arguments.needs("either `path = ...` or `pattern = \"...\"`")),
        }),
        "contains" => Check::Contains(meta::string(arguments.required("pattern")?)?),
        "does_not_contain" => Check::Lacks(meta::string(arguments.required("pattern")?)?),
        "must_match" => Check::MustMatch(meta::code(arguments.required("other")?)?),
        "required" => Check::Required,
        "nested" | "nest_all_fields" => Check::Nested,
        "skip" => Check::Skip,
        _ => Check::Function {
            function: meta::code(arguments.required("function")?)?,
            skip_on_field_errors: arguments.flag("skip_on_field_errors")?,
        },
    })
}
