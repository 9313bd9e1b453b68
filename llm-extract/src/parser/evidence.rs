//! Looks for an answer's leaves in the source, and makes spans, doubts and issues of what it finds.

use std::collections::HashSet;

use crate::grounding::{Evidence, Grounding, Sought, SoughtKind, Source};
use crate::json::without_padding;
use crate::read::{Issues, Leaf};
use crate::report::{Doubt, DoubtKind, Issue};
use crate::text::excerpt;

/// Finds the grounded leaves. One that is absent is an issue, or a doubt if it is softly grounded.
pub(super) fn weigh(
    source: &Source,
    leaves: &[Leaf],
    issues: &mut Issues,
) -> (Grounding, Vec<Doubt>) {
    let grounded = || leaves.iter().filter_map(|leaf| Some((leaf, leaf.grounded?)));
    let sought: Vec<_> = grounded().map(|(leaf, _)| leaf.sought.clone()).collect();
    let mut all: Vec<_> = source.locate(&sought).into_iter().zip(sought).zip(grounded()).collect();
    // What is said of a value follows the type's order, whichever order the model wrote it in.
    all.sort_by_key(|(_, (_, grounded))| grounded.rank);

    let (mut spans, mut doubts) = (Vec::new(), Vec::new());
    for ((evidence, sought), (leaf, grounded)) in all {
        match evidence {
            Evidence::Present { span, other_reading } => {
                doubts.extend(other_reading.map(|(printed, other)| {
                    let message =
                        format!("{printed:?} was read as {}, and may mean {other}", sought.value);
                    Doubt::of(DoubtKind::TwoReadings, sought.path.clone(), message)
                }));
                spans.extend(span.map(|span| (sought.path, span)));
            }
            Evidence::Absent if grounded.is_soft => {
                let message = format!("{} is not in the document", shown(&sought));
                doubts.push(Doubt::of(DoubtKind::NotInText, sought.path, message));
            }
            Evidence::Absent => {
                let issue = issues.has_room().then(|| absent(leaf, grounded.is_optional));
                issues.add(issue.map(|issue| (sought.path, issue)));
            }
        }
    }
    (Grounding::new(true, spans), doubts)
}

fn absent(leaf: &Leaf, is_optional: bool) -> Issue {
    let or_null = if is_optional { ", or null if it has none" } else { "" };
    let wanted = match leaf.grounded.map_or(0, |grounded| grounded.decimals) {
        _ if leaf.sought.kind == SoughtKind::Quote => "a quote copied from the document".to_owned(),
        0 => "a value copied from the document".to_owned(),
        decimals => format!("a number from the document times {}", 10_u64.pow(decimals)),
    };
    let (expected, found) = (format!("{wanted}{or_null}"), shown(&leaf.sought));
    // Told only what is expected, a small model repeats its value.
    let message = Some(format!("{found} is not in the document"));
    Issue { message, ..Issue::new("grounded", leaf.span.clone(), expected, found) }
}

fn shown(sought: &Sought) -> String {
    match sought.kind {
        SoughtKind::Number => excerpt(&sought.value, 60),
        _ => format!("\"{}\"", excerpt(&sought.value, 60)),
    }
}

/// A model that finds nothing for a field tends to give the example's value. So a leaf that is not
/// grounded is looked for all the same, if an example has it.
pub(super) fn copied_examples(
    source: &Source,
    leaves: &[Leaf],
    examples: [&HashSet<String>; 2],
) -> Vec<Doubt> {
    let is_suspect = |leaf: &&Leaf| {
        let (value, kind) = (without_padding(&leaf.sought.value), &leaf.sought.kind);
        // A small count, or one of a few labels, is often the example's by chance.
        let is_telling = !leaf.is_label && (*kind != SoughtKind::Number || value.len() > 2);
        leaf.grounded.is_none()
            && !leaf.is_inferred
            && is_telling
            && examples.iter().any(|values| values.contains(value))
    };
    let suspects: Vec<_> =
        leaves.iter().filter(is_suspect).map(|leaf| leaf.sought.clone()).collect();
    let evidence = source.locate(&suspects);
    let absent =
        suspects.into_iter().zip(evidence).filter(|(_, evidence)| *evidence == Evidence::Absent);
    let doubt = |(sought, _)| {
        let message = format!("{} is in an example, and not in the document", shown(&sought));
        Doubt::of(DoubtKind::NotInText, sought.path, message)
    };
    absent.map(doubt).collect()
}
