//! Reads a value back from the journal, under today's checks and rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::Document;
use super::record::Record;
use crate::extracted::Extracted;
use crate::extractor::Config;
use crate::extractor::drive::Role;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::ledger::Ledger;
use crate::output::{LlmOutput, Output};
use crate::parser::{Against, Parser, Reading};
use crate::protocol::Finish;
use crate::report::{Doubt, DoubtKind, Path};

pub(super) fn restore<T: LlmOutput>(
    record: &Record,
    document: &Document,
    config: &Config,
    output: &dyn Output<T>,
) -> Result<Extracted<T>, Failure> {
    // The limit on size is for one reply, and a list is made of many.
    let parser = config.settings.parser.clone().for_stored_json().max_bytes(usize::MAX);
    let mut reading = parser.reading(output, record.json(), Finish::Stop)?;
    let findings = &mut reading.findings;
    (findings.grounding, findings.doubts) = (record.grounding(), record.doubts());
    findings.repairs.clear();
    if let Some(again) = ground_again(record, &findings.grounding, document, parser, output)? {
        let known: HashSet<_> =
            findings.doubts.iter().map(|it| (it.path().to_owned(), it.code())).collect();
        let is_new = |doubt: &Doubt| {
            findings.grounding.span(doubt.path()).is_none()
                && !known.contains(&(doubt.path().to_owned(), doubt.code()))
        };
        let new: Vec<_> = again.findings.doubts.into_iter().filter(is_new).collect();
        findings.doubts.extend(new);
        let has_more = again
            .findings
            .grounding
            .iter()
            .any(|(path, _)| findings.grounding.span(path).is_none());
        if has_more || !findings.grounding.is_checked() {
            findings.grounding = again.findings.grounding;
        }
    }
    if record.is_rejected() && config.others.iter().any(|route| route.role == Role::SecondOpinion) {
        let message = "a rule rejected this value at first, so it may have had no second opinion";
        findings.doubts.push(Doubt::of(DoubtKind::Disagreement, Path::default(), message));
    }
    let extracted = reading.accept().map_err(|failure| failure.with_raw(record.json()))?;
    Ok(extracted.with_ledger(Ledger::default()))
}

/// Looks for the value in the document. `grounded` is no part of the schema, so a field may have
/// got it since. A field that has a stored span was found then, and stands.
fn ground_again<T: LlmOutput>(
    record: &Record,
    stored: &Grounding,
    document: &Document,
    parser: Parser,
    output: &dyn Output<T>,
) -> Result<Option<Reading<T>>, Failure> {
    let source = output.expected().described().has_grounded.then(|| document.input().source());
    let Some(source) = source.flatten() else { return Ok(None) };
    let parser = parser.max_issues(usize::MAX);
    let parser = parser.against(Arc::new(Against { source, example_values: HashSet::new() }));
    match parser.reading(output, record.json(), Finish::Stop) {
        Err(failure) if failure.issues().iter().all(|it| stored.span(&it.path).is_some()) => {
            Ok(None)
        }
        reading => reading.map(Some),
    }
}
