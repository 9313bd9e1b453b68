//! Reads a value back from the journal, under today's type and checks.

use std::collections::HashSet;
use std::sync::Arc;

use crate::extracted::Extracted;
use crate::extractor::Options;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::output::LlmOutput;
use crate::parser::Against;
use crate::plan::chunked::first_of_each_key;
use crate::plan::{Assembled, Role};
use crate::protocol::Finish;
use crate::report::{Doubt, DoubtKind, FailureKind, Path};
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
    let assembled = read(stored, options)?;
    let objections = options.checks.run(&assembled.extracted.value).await;
    match assembled.conclude(objections) {
        Ok(extracted) => Some(options.conclude(extracted.with_ledger(Default::default()))),
        // No call can mend a rejection, or a check that cannot run.
        Err(failure) => (failure.kind() != FailureKind::Mismatch).then_some(Err(failure)),
    }
}

/// The stored value, if today's type accepts it.
pub(super) fn read<T: LlmOutput>(
    Stored { record, is_outdated }: &Stored,
    options: &Options<'_, T>,
) -> Option<Assembled<T>> {
    let routes = &options.extractor.0.routes;
    let mut found = ground_again(record.found()?, options)?;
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
fn ground_again<T: LlmOutput>(
    mut found: Extracted<()>,
    options: &Options<'_, T>,
) -> Option<Extracted<()>> {
    let source = options.described().has_grounded.then(|| options.input().source());
    let Some(source) = source.flatten() else { return Some(found) };
    let against = Arc::new(Against { source, example_values: HashSet::new(), is_searched: true });
    let parser = options.settings().stored_parser().against(against);
    let again =
        parser.reading(&*options.output, &found.tree.to_string(), Finish::Stop).ok()?.findings;

    // A stored span stands if it holds the same words as the new one. It was chosen with the
    // value's chunk in view, so it may be the better of the two. A quote has only its stored span.
    let (text, stored) = (options.document.text(), &found.grounding);
    let is_absent: HashSet<_> = again.doubts.iter().map(Doubt::path).collect();
    let stands = |path: &str| {
        stored.span(path).filter(|span| match again.grounding.span(path) {
            Some(new) => text.get(span.clone()) == text.get(new),
            None => !is_absent.contains(path),
        })
    };
    let added = again.grounding.iter().filter(|(path, _)| stored.span(path).is_none());
    let spans = stored.iter().chain(added).filter_map(|(path, _)| {
        Some((Path::from_text(path), stands(path).or_else(|| again.grounding.span(path))?))
    });
    let grounding = Grounding::new(true, spans.collect());

    let known: HashSet<_> = found.doubts.iter().map(|it| (it.path(), it.kind())).collect();
    let is_new =
        |it: &&Doubt| stands(it.path()).is_none() && !known.contains(&(it.path(), it.kind()));
    let new: Vec<_> = again.doubts.iter().filter(is_new).cloned().collect();
    found.doubts.extend(new);
    Some(Extracted { grounding, ..found })
}
