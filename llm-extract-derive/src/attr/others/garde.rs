//! `#[garde(...)]`.

use quote::ToTokens;
use syn::{Expr, Ident, Member, Type, parse_quote};

use super::{Advice, Entry, Refusals, Subject, USE_CUSTOM, USE_LITERAL, USE_SCHEMA};
use super::{bounds, format, pattern, text};
use crate::attr::meta;
use crate::model::{Check, Item, Limit, Printer, Validation, When};
use crate::types;

const NEEDS_CONTEXT: Advice = "it uses `self`, a field or a context, which no schema can state; \
    use `#[validate(schema(function = ...))]` on the type";

/// The name by which the rules refer to garde's context, if the type has one.
fn context(item: &Item) -> Option<String> {
    let entries = Entry::all(&item.common.attrs, "garde");
    let context = entries.iter().find(|entry| entry.name == "context")?.arguments.to_string();
    Some(context.rsplit_once(" as ").map_or("ctx", |(_, name)| name).to_owned())
}

/// The function in `custom(f)`, if `f(value, &())` is sure to compile.
fn function(item: &Item, entry: &Entry) -> Option<Check> {
    let function = entry.only_value().filter(|value| matches!(value, Expr::Path(_)))?;
    context(item).is_none().then_some(Check::Garde(function))
}

pub fn on_type(item: &mut Item, refusals: &mut Refusals) {
    for entry in Entry::all(&item.common.attrs, "garde") {
        match (entry.name.as_str(), function(item, &entry)) {
            ("context" | "allow_unvalidated" | "transparent", _) => {}
            ("custom", Some(check)) => {
                let rule = Validation { name: entry.ident, check, code: None, message: None };
                item.common.validations.push(rule);
            }
            _ => refusals.add(&entry, USE_SCHEMA),
        }
    }
}

pub fn on_field(subject: &mut Subject<'_>) {
    let entries = Entry::all(&subject.field.common.attrs, "garde");
    let has = |name| entries.iter().find(|entry| entry.name == name);
    if let Some(adapter) = has("adapt") {
        subject.refusals.add(adapter, "it redefines the field's rules, so none of them is checked");
    } else if has("skip").is_none() {
        rules(subject, entries, Level { depth: 0, is_whole: true, ty: &subject.field.ty.clone() });
    }
}

/// The part of a field that rules apply to. Each `inner` moves it into an `Option` or a list.
#[derive(Clone, Copy)]
struct Level<'a> {
    /// How many lists it is inside.
    depth: usize,
    is_whole: bool,
    ty: &'a Type,
}

fn rules(subject: &mut Subject<'_>, entries: Vec<Entry>, level: Level<'_>) {
    for entry in entries {
        if let Err(advice) = rule(subject, &entry, level) {
            subject.refusals.add(&entry, advice);
        }
    }
}

fn rule(subject: &mut Subject<'_>, entry: &Entry, level: Level<'_>) -> Result<(), Advice> {
    let limits = match entry.name.as_str() {
        "rename" | "code" | "skip" => return Ok(()),
        "dive" => {
            let advice = "serde reads this type, so only the rules in its schema are checked";
            subject.refusals.add_when(entry, advice, When::Foreign(subject.field.ty.clone()));
            return Ok(());
        }
        "custom" if level.is_whole && !uses_locals(subject, &entry.arguments) => {
            let check =
                function(subject.item, entry).filter(|_| !is_in_converted_enum(subject.item));
            subject.validation(entry, check.ok_or(USE_CUSTOM)?);
            return Ok(());
        }
        "matches" if level.is_whole => return matches(subject, entry),
        "required" if level.is_whole => return subject.required(entry, 0),
        _ if subject.field.with.is_some() => {
            return Err("a function makes this field from the reply; use `#[validate(...)]`");
        }
        "inner" => {
            let (depth, ty) = inside(level.ty).ok_or(USE_CUSTOM)?;
            let inner = Level { depth: level.depth + depth, is_whole: false, ty };
            rules(subject, entry.inner().ok_or(USE_CUSTOM)?, inner);
            return Ok(());
        }
        "length" | "range" => numbers(subject, entry, level.ty)?,
        "contains" => vec![text("Contains", entry)?],
        "prefix" => vec![text("Prefix", entry)?],
        "suffix" => vec![text("Suffix", entry)?],
        "pattern" => {
            let literal = entry.only_value().filter(|value| meta::as_string(value).is_some());
            vec![pattern(literal.ok_or("use a literal, or `#[validate(regex(path = ...))]`")?)?]
        }
        "if" => return Err(USE_SCHEMA),
        name => vec![format(name).ok_or(USE_CUSTOM)??],
    };
    limits.into_iter().try_for_each(|limit| subject.limit(level.depth, limit))
}

/// Whether the type is an enum with `from` or `try_from`. The fields of its variants are never
/// checked one by one.
fn is_in_converted_enum(item: &Item) -> bool {
    item.conversion.is_some() && matches!(item.data, crate::model::Data::Enum(..))
}

/// Whether `code` uses `self`, a field or the context. garde has those in scope when it evaluates a
/// rule's arguments, and we do not.
fn uses_locals(subject: &Subject<'_>, code: &impl ToTokens) -> bool {
    let fields =
        subject.siblings.all.iter().map(|field| field.member.to_token_stream().to_string());
    let context = context(subject.item).unwrap_or_else(|| "ctx".to_owned());
    fields.chain(["self".to_owned(), context]).any(|name| types::names(code, &name))
}

/// The type inside an `Option` or a list, and how many lists deeper that is in the JSON.
fn inside(ty: &Type) -> Option<(usize, &Type)> {
    match (types::bare(ty), types::name(ty).as_str(), types::arguments(ty).next()) {
        (Type::Array(array), ..) => Some((1, &array.elem)),
        (_, "Option", Some(inner)) => Some((0, inner)),
        (_, "Vec", Some(item)) => Some((1, item)),
        (_, "Box", Some(Type::Slice(slice))) => Some((1, &slice.elem)),
        _ => None,
    }
}

fn matches(subject: &mut Subject<'_>, entry: &Entry) -> Result<(), Advice> {
    let other: Ident = syn::parse2(entry.arguments.clone()).or(Err(USE_SCHEMA))?;
    let ty = subject.field.ty.to_token_stream().to_string();
    let mut siblings =
        subject.siblings.read().filter(|it| it.member == Member::Named(other.clone()));
    if is_in_converted_enum(subject.item)
        || !siblings.any(|it| it.ty.to_token_stream().to_string() == ty)
    {
        return Err(USE_SCHEMA);
    }
    subject.validation(entry, Check::MustMatch(other));
    Ok(())
}

fn numbers(subject: &Subject<'_>, entry: &Entry, ty: &Type) -> Result<Vec<Limit>, Advice> {
    let (modes, arguments): (Vec<_>, Vec<_>) =
        entry.inner().ok_or(USE_CUSTOM)?.into_iter().partition(|it| it.value.is_none());
    let core = types::without_options(ty).0;
    let is_number = types::NUMBERS.contains(&&*types::name(core)) || types::name(core) == "Decimal";
    // garde infers a bound's type from the field's, so an expression needs that type here too.
    let (rules, ty) = match (entry.name.as_str(), modes.first().map(|mode| mode.name.as_str())) {
        ("range", None) => (["Min", "Max"], is_number.then(|| core.clone())),
        (_, None | Some("simple" | "bytes")) => (["MinSize", "MaxSize"], Some(parse_quote!(usize))),
        (_, Some("chars")) => (["MinLength", "MaxLength"], Some(parse_quote!(usize))),
        _ => return Err("only `chars` and `bytes` can be counted; use one of them"),
    };
    let limit = |(rule, value): (&'static str, Expr)| {
        let printer = match &ty {
            _ if types::literal(&value).is_some() => Printer::Serialize,
            _ if uses_locals(subject, &value) => return Err(NEEDS_CONTEXT),
            Some(ty) => Printer::Display(Box::new(ty.clone())),
            None => return Err(USE_LITERAL),
        };
        Ok(Limit::Number { rule, value, printer })
    };
    bounds(arguments, rules)?.into_iter().map(limit).collect()
}
