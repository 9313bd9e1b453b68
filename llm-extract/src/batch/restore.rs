//! Reads a value back from the journal, with the current type and checks.

use std::collections::HashSet;
use std::sync::Arc;

use crate::extracted::Extracted;
use crate::extractor::Options;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::output::LlmOutput;
use crate::parser::Against;
use crate::plan::chunked::first_of_each_key;
use crate::plan::{Assembled, Role};
use crate::protocol::Finish;
use crate::report::{Doubt, DoubtKind, FailureKind, Path, Segment};
use crate::store::Record;

/// The line of the journal that a run uses for a document.
pub(super) struct Stored {
    pub record: Record,
    pub is_outdated: bool,
}

/// The stored result, or `None` if its value is no longer valid and must be extracted again.
pub(super) async fn restore<T: LlmOutput>(
    stored: &Stored,
    options: &Options<'_, T>,
) -> Option<Result<Extracted<T>, Failure>> {
    if let Some(failure) = stored.record.failure_of_model() {
        return Some(Err(failure));
    }
    let assembled = read(stored, options)?;
    let objections = options.checks.run(&assembled.extracted.value).await;
    match assembled.conclude(objections) {
        Ok(extracted) => {
            let mut result = options.conclude(extracted.with_ledger(Default::default()));
            if stored.is_outdated
                && options.extractor.0.learning.calibrated.is_some()
                && let Ok(extracted) = &mut result
            {
                let message = "this result is outdated, so the calibration does not cover it";
                extracted.doubts.push(Doubt::of(DoubtKind::Unsure, Path::default(), message));
            }
            Some(result)
        }
        // No call can mend a rejection, or a check that cannot run.
        Err(failure) => (failure.kind() != FailureKind::Mismatch).then_some(Err(failure)),
    }
}

/// The stored value, if the current type accepts it.
pub(super) fn read<T: LlmOutput>(
    Stored { record, is_outdated }: &Stored,
    options: &Options<'_, T>,
) -> Option<Assembled<T>> {
    let routes = &options.extractor.0.routes;
    let mut found =
        ground_again(record.found()?, record.has_all_doubts() && !is_outdated, options)?;
    if record.is_rejected() && routes.iter().any(|route| route.role() == Role::SecondOpinion) {
        let message = "a rule rejected this value at first, so it may have had no second opinion";
        found.doubts.push(Doubt::of(DoubtKind::Disagreement, Path::default(), message));
    }
    let read = |found| {
        Assembled::read(found, &*options.output, options.settings(), options.document.text()).ok()
    };
    let assembled = read(found).filter(|assembled| !(*is_outdated && assembled.is_reshaped))?;
    let Some(keys_of) = &options.keys.unique else { return Some(assembled) };
    let (found, items) = assembled.extracted.replace_value(());
    read(first_of_each_key(found, &keys_of(&items)))
}

/// Looks for the value in the document again, since a field may have become grounded, or the
/// journal may have been edited. It gives `None` if a value that must be there is not.
///
/// `is_current` says that the stored doubts are those that the current type and settings would
/// give.
fn ground_again<T: LlmOutput>(
    mut found: Extracted<()>,
    is_current: bool,
    options: &Options<'_, T>,
) -> Option<Extracted<()>> {
    let described = options.described();
    let source = described.has_grounded.then(|| options.input().source());
    let Some(source) = source.flatten() else { return Some(found) };
    let is_quoted = |path: &Path| described.graph.marks_at(path).is_quoted;
    if !is_current
        && described.has_quotes
        && lacks_a_quote(&found, &found.tree, &mut Path::default(), &is_quoted)
    {
        return None;
    }
    let against = Arc::new(Against { source, example_values: HashSet::new(), is_searched: true });
    let parser = options.settings().stored_parser().max_issues(usize::MAX).against(against);
    let again = match parser.reading(&*options.output, &found.tree.to_string(), Finish::Stop) {
        Ok(reading) => reading.findings,
        // The whole text may rule out a reading that was possible within the value's chunk. Such a
        // value already has a doubt, and extracting the chunk again would give the same result.
        Err(failure) => {
            let doubts = found.doubts.iter().filter(|it| it.kind() == DoubtKind::TwoReadings);
            let doubted: HashSet<_> = doubts.map(Doubt::path).collect();
            let is_known = failure.issues().iter().all(|issue| doubted.contains(&*issue.path));
            return (is_current && is_known).then_some(found);
        }
    };

    // Keep a stored span if it has the same words as the new one. It was chosen within the value's
    // own chunk, so it may be the better of the two. A quote has only its stored span.
    let (text, stored) = (options.document.text(), &found.grounding);
    let stands = |path: &str| {
        stored.span(path).filter(|span| match again.grounding.span(path) {
            Some(new) => text.get(span.clone()) == text.get(new),
            None => is_quoted(&Path::from_text(path)),
        })
    };
    let added = again.grounding.iter().filter(|(path, _)| stored.span(path).is_none());
    let spans = stored.iter().chain(added).filter_map(|(path, _)| {
        Some((Path::from_text(path), stands(path).or_else(|| again.grounding.span(path))?))
    });
    let grounding = Grounding::new(again.grounding.is_checked(), spans.collect());

    // The current locale decides which values are ambiguous.
    found.doubts.retain(|doubt| is_current || doubt.kind() != DoubtKind::TwoReadings);
    let known: HashSet<_> = found.doubts.iter().map(|it| (it.path(), it.kind())).collect();
    let is_new = |it: &&Doubt| {
        !(is_current && stands(it.path()).is_some() || known.contains(&(it.path(), it.kind())))
    };
    let new: Vec<_> = again.doubts.iter().filter(is_new).cloned().collect();
    found.doubts.extend(new);
    Some(Extracted { grounding, ..found })
}

/// Whether a value in `tree`, which is at `path`, needs a quote and has no stored span.
fn lacks_a_quote(
    found: &Extracted<()>,
    tree: &Tree,
    path: &mut Path,
    is_quoted: &dyn Fn(&Path) -> bool,
) -> bool {
    if *tree != Tree::Null && is_quoted(path) {
        return found.grounding.span(&path.to_string()).is_none();
    }
    tree.children().into_iter().enumerate().any(|(index, child)| {
        path.0.push(match tree {
            Tree::Object(entries) => Segment::Key(entries[index].0.clone()),
            _ => Segment::Index(index),
        });
        let lacks = lacks_a_quote(found, child, path, is_quoted);
        path.0.pop();
        lacks
    })
}
