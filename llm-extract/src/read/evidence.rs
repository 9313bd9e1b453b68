//! Looks for an answer's strings and numbers in the document. Each gets a span, a doubt or an
//! issue.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::grounding::{Evidence, Grounding, OtherReading, Sought, SoughtKind, Source};
use crate::json::without_padding;
use crate::read::{Issues, Leaf};
use crate::report::{Doubt, DoubtKind, Issue, Path, Segment};
use crate::schema::TypeGraph;
use crate::text::{excerpt, is_blank};

/// Looks for each grounded leaf in the document. One that is not found is an issue, or a doubt if
/// it is `soft` or if asking again would not help.
pub(crate) fn ground(
    source: &Source,
    graph: &TypeGraph,
    leaves: &[Leaf],
    issues: &mut Issues,
) -> (Grounding, Vec<Doubt>) {
    let grounded = || leaves.iter().filter_map(|leaf| Some((leaf, leaf.grounded?)));
    let sought: Vec<_> = grounded().map(|(leaf, _)| leaf.sought.clone()).collect();
    let evidence = source.locate(&sought);
    let mut doubts = repeated_items(leaves, &evidence);
    let mut all: Vec<_> = evidence.into_iter().zip(sought).zip(grounded()).collect();
    // Report issues and doubts in the order of the type's fields, whichever order the model wrote
    // them in.
    all.sort_by_key(|(_, (_, grounded))| grounded.rank);

    let mut spans = Vec::new();
    for ((evidence, sought), (leaf, grounded)) in all {
        let (kind, message) = match evidence {
            Evidence::Present { span, other_reading } => {
                doubts.extend(other_reading.map(|other| two_readings(&sought, other)));
                spans.extend(span.map(|span| (sought.path, span)));
                continue;
            }
            // A quote with an ellipsis is always an issue, even if part of the input cannot be
            // searched.
            Evidence::Absent if has_ellipsis(&sought) => (None, ""),
            Evidence::Absent if sought.value.is_empty() => {
                (Some(DoubtKind::NotInText), "is empty, so nothing in the document shows it")
            }
            Evidence::Absent if source.is_partly_searchable() => (
                Some(DoubtKind::Unchecked),
                "was not found in the text, and may be in an image or a PDF, which cannot be searched",
            ),
            Evidence::Absent => {
                (grounded.is_soft.then_some(DoubtKind::NotInText), "is not in the document")
            }
        };
        if let Some(kind) = kind {
            let message = format!("{} {message}", shown(&sought));
            doubts.push(Doubt::of(kind, sought.path, message));
        } else {
            let issue = issues.has_room().then(|| absent(leaf, graph));
            issues.add(issue.map(|issue| (sought.path, issue)));
        }
    }
    let mut grounding = Grounding::new(can_be_searched(source), spans);
    grounding.find_pages(source.text());
    (grounding, doubts)
}

/// False if the document is only an attachment.
fn can_be_searched(source: &Source) -> bool {
    !source.is_partly_searchable() || !is_blank(source.text())
}

fn has_ellipsis(sought: &Sought) -> bool {
    sought.kind == SoughtKind::Quote
        && ["...", "…", ". . ."].iter().any(|it| sought.value.contains(it))
}

fn two_readings(sought: &Sought, other: OtherReading) -> Doubt {
    let OtherReading { printed, meaning, is_regional } = other;
    let advice = if is_regional { "; set `locale` to say which" } else { "" };
    let value = excerpt(&sought.value, 60);
    let message = format!("\"{printed}\" was read as {value}, and may mean {meaning}{advice}");
    Doubt::of(DoubtKind::TwoReadings, sought.path.clone(), message)
}

/// Gives a doubt for each list item that equals an earlier one and has no span of its own. In
/// `Bolts 100`, that is the second item of `[100, 100]`. `evidence` has an entry for each grounded
/// leaf.
fn repeated_items(leaves: &[Leaf], evidence: &[Evidence]) -> Vec<Doubt> {
    // For each item: its path, a hash of its values and their spans, and whether it has a span.
    let mut items: Vec<(&[Segment], DefaultHasher, bool)> = Vec::new();
    let (mut numbers, mut evidence) = (HashMap::new(), evidence.iter());
    for leaf in leaves {
        let span = match leaf.grounded.and_then(|_| evidence.next()) {
            Some(Evidence::Present { span, .. }) => span.as_ref(),
            _ => None,
        };
        let path = &leaf.sought.path.0;
        for end in (1..=path.len()).filter(|&end| matches!(path[end - 1], Segment::Index(_))) {
            let number = *numbers.entry(&path[..end]).or_insert_with(|| {
                items.push((&path[..end], DefaultHasher::new(), false));
                items.len() - 1
            });
            let (_, hasher, has_span) = &mut items[number];
            (&path[end..], &leaf.sought.value, span).hash(hasher);
            // One sentence may be the evidence for several items.
            *has_span |= span.is_some() && leaf.sought.kind != SoughtKind::Quote;
        }
    }
    let mut seen = HashSet::new();
    items.retain(|(path, hasher, has_span)| {
        *has_span && !seen.insert((&path[..path.len() - 1], hasher.finish()))
    });
    let message = "repeats an earlier item more often than the document does";
    items
        .iter()
        .map(|(path, ..)| Doubt::of(DoubtKind::NotInText, Path(path.to_vec()), message))
        .collect()
}

fn absent(leaf: &Leaf, graph: &TypeGraph) -> Issue {
    let is_optional = graph.admits_null_at(&leaf.sought.path);
    let or_null = if is_optional { ", or null if it has none" } else { "" };
    let wanted = match leaf.grounded.map_or(0, |grounded| grounded.decimals) {
        _ if leaf.sought.kind == SoughtKind::Quote => "a quote copied from the document".to_owned(),
        0 => "a value copied from the document".to_owned(),
        decimals => format!("a number from the document times {}", 10_u64.pow(decimals)),
    };
    let (expected, found) = (format!("{wanted}{or_null}"), shown(&leaf.sought));
    // The message says what to do, since a small model that is told only what was expected repeats
    // its value.
    let message = Some(match has_ellipsis(&leaf.sought) {
        true => {
            format!("{found} has an ellipsis: quote one passage, and leave out none of its words")
        }
        false => format!("{found} is not in the document"),
    });
    Issue { message, ..Issue::new("grounded", leaf.span.clone(), expected, found) }
}

fn shown(sought: &Sought) -> String {
    match sought.kind {
        SoughtKind::Number => excerpt(&sought.value, 60),
        _ => format!("\"{}\"", excerpt(&sought.value, 60)),
    }
}

/// Gives a doubt for each value that is in an example but not in the document, even if its field is
/// not grounded. A model that finds nothing for a field tends to copy the example.
pub(crate) fn copied_examples(
    source: &Source,
    leaves: &[Leaf],
    examples: [&HashSet<String>; 2],
) -> Vec<Doubt> {
    if !can_be_searched(source) {
        return Vec::new();
    }
    let is_suspect = |leaf: &&Leaf| {
        let (value, kind) = (without_padding(&leaf.sought.value), &leaf.sought.kind);
        // A small number or an enum's label often equals the example's by chance.
        let is_distinctive = !leaf.is_label && (*kind != SoughtKind::Number || value.len() > 2);
        leaf.grounded.is_none()
            && !leaf.is_inferred
            && is_distinctive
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
