//! Applies the `#[schemars(...)]` and `#[garde(...)]` attributes, once `valid` has accepted the
//! type.
//!
//! A rule that cannot be checked is a compile error that says what to write in its place.

mod entry;
mod garde;
mod schemars;

pub use schemars::{stand_in, with};

use quote::ToTokens;
use syn::Expr;

use self::entry::Entry;
use super::meta;
use crate::model::{
    Check, Data, Field, Fields, Item, JsonRule, Limit, Unchecked, Validation, When,
};

/// Returns the type with those attributes applied.
pub fn honour(item: &Item) -> Item {
    let (mut honoured, mut refusals) = (item.clone(), Refusals::default());
    schemars::on_type(&mut honoured, &mut refusals);
    garde::on_type(&mut honoured, &mut refusals);
    let sets: Vec<&mut Fields> = match &mut honoured.data {
        Data::Struct(fields) => vec![fields],
        Data::Enum(_, variants) => {
            schemars::on_variants(variants, &mut refusals);
            variants.iter_mut().filter(|v| !v.skip).map(|v| &mut v.fields).collect()
        }
    };
    for fields in sets {
        let siblings = fields.clone();
        for field in fields.all.iter_mut().filter(|field| !field.skip) {
            let mut own = Refusals::default();
            let mut subject = Subject { item, siblings: &siblings, field, refusals: &mut own };
            schemars::on_field(&mut subject);
            garde::on_field(&mut subject);
            refusals.0.extend(own.0.into_iter().filter(|_| !field.common.allows_unchecked));
        }
    }
    honoured.needs_own_reader = item.has_checks();
    honoured.unchecked = if item.common.allows_unchecked { Vec::new() } else { refusals.0 };
    honoured
}

/// The rules that cannot be checked.
#[derive(Default)]
struct Refusals(Vec<Unchecked>);

impl Refusals {
    fn add(&mut self, entry: &Entry, advice: &str) {
        self.add_when(entry, advice, When::Always);
    }

    fn add_when(&mut self, entry: &Entry, advice: &str, when: When) {
        let message = format!(
            "`LlmOutput` cannot check this `{}`: {advice}. To leave it unchecked, add `#[llm(allow_unchecked)]`",
            entry.name
        );
        self.0.push(Unchecked { span: entry.ident.span(), message, when });
    }
}

/// Why a rule cannot be checked, and what to write instead.
type Advice = &'static str;

const USE_CUSTOM: Advice = "write it as `#[validate(custom(function = ...))]`";
const USE_SCHEMA: Advice = "write it as `#[validate(schema(function = ...))]` on the type";
const USE_LITERAL: Advice = "write its value as a literal, or use `#[validate(...)]`";

/// The field whose attributes are being read, with its surroundings.
struct Subject<'a> {
    item: &'a Item,
    siblings: &'a Fields,
    field: &'a mut Field,
    refusals: &'a mut Refusals,
}

impl Subject<'_> {
    /// Adds a rule, unless another attribute of the field already states it.
    fn limit(&mut self, depth: usize, limit: Limit) -> Result<(), Advice> {
        if self.field.flatten || self.item.conversion.is_some() {
            return Err("this field has no place of its own in the reply; use `#[validate(...)]`");
        }
        let same = |a: &dyn ToTokens, b: &dyn ToTokens| {
            a.to_token_stream().to_string() == b.to_token_stream().to_string()
        };
        let is_validated = |validation: &Validation| match (&validation.check, &limit) {
            (Check::Length(own) | Check::Range(own), Limit::Number { rule, value, .. }) => {
                own.iter().any(|(name, own)| name == rule && same(own, value))
            }
            (Check::Email, Limit::Plain("Email")) | (Check::Url, Limit::Plain("Url")) => true,
            _ => false,
        };
        let is_listed = |rule: &JsonRule| match (&rule.limit, &limit) {
            _ if rule.depth != depth => false,
            (Limit::Number { rule: a, value: x, .. }, Limit::Number { rule: b, value: y, .. }) => {
                a == b && same(x, y)
            }
            (Limit::Plain(a), Limit::Plain(b)) | (Limit::Format(a), Limit::Format(b)) => a == b,
            (Limit::Text(a, x), Limit::Text(b, y)) => a == b && same(x, y),
            (Limit::Pattern(x), Limit::Pattern(y)) => same(x, y),
            _ => false,
        };
        let field = &mut *self.field;
        let is_on_json = depth == 0 && !field.is_converted();
        if !(is_on_json && field.common.validations.iter().any(is_validated)
            || field.json_rules.iter().any(is_listed))
        {
            field.json_rules.push(JsonRule { depth, limit });
        }
        Ok(())
    }

    fn validation(&mut self, entry: &Entry, check: Check) {
        let name = entry.ident.clone();
        self.field.common.validations.push(Validation { name, check, code: None, message: None });
    }

    fn required(&mut self, entry: &Entry, depth: usize) -> Result<(), Advice> {
        if depth > 0 || self.field.with.is_some() || self.item.conversion.is_some() {
            return Err(USE_CUSTOM);
        }
        if !self.field.is_required() {
            self.validation(entry, Check::Present);
        }
        Ok(())
    }
}

/// The rule for a string format, by its name in schemars, garde or JSON Schema.
fn format(name: &str) -> Option<Result<Limit, Advice>> {
    Some(Ok(match name {
        "email" | "url" | "uri" if !cfg!(feature = "validator") => return Some(Err(NO_FEATURE)),
        "email" => Limit::Plain("Email"),
        "url" | "uri" => Limit::Plain("Url"),
        "ip" => Limit::Format("Ip"),
        "ipv4" => Limit::Format("Ipv4"),
        "ipv6" => Limit::Format("Ipv6"),
        "credit_card" => Limit::Format("CreditCard"),
        "ascii" => Limit::Format("Ascii"),
        "alphanumeric" => Limit::Format("Alphanumeric"),
        "date" => Limit::Format("Date"),
        "date-time" => Limit::Format("DateTime"),
        "uuid" => Limit::Format("Uuid"),
        _ => return None,
    }))
}

const NO_FEATURE: Advice = "it needs llm-extract's `validator` feature";

fn pattern(pattern: Expr) -> Result<Limit, Advice> {
    #[cfg(feature = "validator")]
    if meta::as_string(&pattern).is_some_and(|text| regex_syntax::parse(&text.value()).is_err()) {
        return Err(
            "the regex crate cannot compile it; write it without look-around or back-references",
        );
    }
    if cfg!(feature = "validator") { Ok(Limit::Pattern(pattern)) } else { Err(NO_FEATURE) }
}

fn text(rule: &'static str, entry: &Entry) -> Result<Limit, Advice> {
    let literal = entry.only_value().and_then(|value| meta::as_string(&value).cloned());
    Ok(Limit::Text(rule, literal.ok_or(USE_LITERAL)?))
}

/// Pairs each bound in `min = 1, max = 2` or `equal = 3` with the name of its rule: `lower` for a
/// minimum and `upper` for a maximum.
fn bounds(
    arguments: Vec<Entry>,
    [lower, upper]: [&'static str; 2],
) -> Result<Vec<(&'static str, Expr)>, Advice> {
    let mut bounds = Vec::new();
    for Entry { name, value, .. } in arguments {
        let rules: &[_] = match name.as_str() {
            "min" => &[lower],
            "max" => &[upper],
            "equal" => &[lower, upper],
            _ => return Err(USE_CUSTOM),
        };
        let value: Expr = value.and_then(|value| meta::code(&value).ok()).ok_or(USE_LITERAL)?;
        bounds.extend(rules.iter().map(|rule| (*rule, value.clone())));
    }
    Ok(bounds)
}
