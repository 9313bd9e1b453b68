//! Adds a field's or type's doc comment, rules and examples to its schema.

use super::constraint::Constraint;
use super::graph::{Kind, Type};
use crate::json::Tree;
use crate::shape::{Details, JsonRules, Rule};

pub(super) fn annotate(ty: &mut Type, doc: &str, details: Details) {
    ty.describe(details.description.as_deref().unwrap_or(doc));
    ty.describe(&details.title);
    let subject = ty.subject();
    subject.examples.extend(details.examples.iter().filter_map(|it| Tree::parse(&it.json)));
    let in_words = |words| Constraint { keyword: None, words };
    subject.constraints.extend(details.converted_rules.into_iter().map(in_words));
    details.rules.iter().for_each(|rule| constrain(subject, rule, true));
}

pub(super) fn add_json_rules(ty: &mut Type, json_rules: &JsonRules) {
    json_rules.0.iter().for_each(|(depth, rule)| add_at_depth(ty, *depth, rule));
}

fn add_at_depth(ty: &mut Type, depth: usize, rule: &Rule) {
    let subject = ty.subject();
    match (depth, &mut subject.kind) {
        (0, kind) => {
            let has_keyword = suits(rule, kind);
            constrain(subject, rule, has_keyword);
        }
        (_, Kind::List(item)) => add_at_depth(item, depth - 1, rule),
        _ => {}
    }
}

/// Whether the rule's keyword applies to this kind of value.
fn suits(rule: &Rule, kind: &Kind) -> bool {
    match rule.code() {
        "range" => matches!(kind, Kind::Integer | Kind::Number),
        "length" => matches!(kind, Kind::Text | Kind::List(_) | Kind::Map(..)),
        "unique" => matches!(kind, Kind::List(_)),
        _ => matches!(kind, Kind::Text),
    }
}

fn constrain(ty: &mut Type, rule: &Rule, has_keyword: bool) {
    // The rule's bound replaces the one that comes from the integer type, such as 255 for a `u8`.
    let replaced = match rule {
        Rule::Min(_) => "minimum",
        Rule::Max(_) => "maximum",
        _ => "",
    };
    ty.constraints.retain(|c| c.keyword.as_ref().is_none_or(|(k, _)| k != replaced));
    let Constraint { keyword, words } = Constraint::of(rule, &ty.kind);
    ty.constraints.push(Constraint { keyword: keyword.filter(|_| has_keyword), words });
}
