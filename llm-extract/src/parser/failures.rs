//! Turns what went wrong in a reply into a [`Failure`].

use std::ops::Range;

use super::Parser;
use crate::failure::Failure;
use crate::json::{Cause, Fault, Tape};
use crate::protocol::Finish;
use crate::read::Issues;
use crate::report::{FailureKind, Issue};
use crate::text::{excerpt, quoted};

/// Why no answer could be chosen.
pub(super) enum Objection {
    NoValue,
    Fault(Fault),
    Ambiguous(Range<usize>, Range<usize>),
    /// The words at this span say that a list is not whole.
    Shortened(Range<usize>),
    /// The value is only mentioned, and is not the answer. This holds the reason, and the span of
    /// the words that show it.
    Aside(&'static str, Range<usize>),
}

impl Objection {
    pub fn failure(self, text: &str, finish: Finish, parser: &Parser) -> Failure {
        match self {
            Self::NoValue => no_value(text),
            Self::Fault(damage) => fault(text, damage, finish, parser),
            Self::Ambiguous(first, second) => {
                let (one, other) = (excerpt(&text[first], 60), excerpt(&text[second.clone()], 200));
                let found = format!("{one} and also {other}");
                let issue = Issue::new("ambiguous", second, "one answer", found);
                with_issue(FailureKind::Ambiguous, "the reply gives two different answers", issue)
            }
            Self::Shortened(span) => {
                let found = quoted(&text[span.clone()], 200);
                let issue = Issue::new("shortened", span, Cause::Elision.expected(), found);
                with_issue(FailureKind::Syntax, "the reply may have left data out", issue)
            }
            Self::Aside(reason, span) => {
                let found = quoted(&text[span.clone()], 200);
                let message = format!("the reply's value {reason}");
                let issue =
                    Issue::new("aside", span, "the answer itself, with no other text", found);
                with_issue(
                    FailureKind::NoValue,
                    &message,
                    Issue { message: Some(message.clone()), ..issue },
                )
            }
        }
    }
}

fn with_issue(kind: FailureKind, message: impl Into<String>, issue: Issue) -> Failure {
    Failure::new(kind, message).with_issues(vec![issue], 0)
}

fn no_value(text: &str) -> Failure {
    let found = if text.trim().is_empty() { "nothing" } else { "only other text" };
    let issue = Issue::new("no_value", 0..text.len(), "an answer in the required format", found);
    with_issue(FailureKind::NoValue, "the reply holds no answer", issue)
}

fn cut_off(text: &str) -> Failure {
    let issue =
        Issue::new("open", text.len()..text.len(), Cause::Open.expected(), "the end of the reply");
    with_issue(FailureKind::Truncated, "the reply seems to have been cut off", issue)
}

/// An issue of syntax, with its line and column.
fn syntax(text: &str, at: usize, expected: &str) -> Issue {
    let (before, rest) = text.split_at(at);
    let line = before.rsplit('\n').next().unwrap_or_default();
    let position =
        format!("line {}, column {}", before.matches('\n').count() + 1, line.chars().count() + 1);
    let found = match rest.trim_start().lines().next() {
        Some(rest) => format!("`{}`", excerpt(rest, 30)),
        None => "the end of the reply".to_owned(),
    };
    let span = at..text.ceil_char_boundary(at + 1);
    Issue { message: Some(position), ..Issue::new("syntax", span, expected, found) }
}

#[cold]
pub(super) fn fault(text: &str, fault: Fault, finish: Finish, parser: &Parser) -> Failure {
    match fault.cause {
        Cause::Open if finish == Finish::Unknown => cut_off(text),
        Cause::TooDeep => {
            let message =
                format!("the reply is nested deeper than the limit of {}", parser.limits.depth);
            Failure::new(FailureKind::TooLarge, message)
        }
        Cause::Elision => {
            let line = text[fault.at..].lines().next().unwrap_or_default();
            let len = line.find("*/").map_or(line.len(), |at| at + 2);
            Objection::Shortened(fault.at..fault.at + len).failure(text, finish, parser)
        }
        cause => {
            let at = if cause == Cause::Open { text.len() } else { fault.at };
            let issue = syntax(text, at, cause.expected());
            with_issue(FailureKind::Syntax, "the reply is not valid JSON", issue)
        }
    }
}

/// Refuses a text that is not JSON as it stands.
pub(super) fn strict(
    text: &str,
    tape: &Tape,
    result: Result<(), Fault>,
    parser: &Parser,
) -> Result<(), Failure> {
    match (tape.repairs.iter().min_by_key(|repair| repair.span.start), result) {
        (None, Ok(())) => Ok(()),
        _ if text.trim().is_empty() => Err(no_value(text)),
        (Some(repair), _) => {
            let expected = format!("JSON that needs no {} repair", repair.kind.code());
            Err(with_issue(
                FailureKind::Syntax,
                "the reply is not valid JSON",
                syntax(text, repair.span.start, &expected),
            ))
        }
        (None, Err(damage)) => Err(fault(text, damage, Finish::Stop, parser)),
    }
}

#[cold]
pub(super) fn mismatch(issues: Issues) -> Failure {
    let failure = match (issues.regex_error, issues.is_ambiguous) {
        (Some(error), _) => Failure::new(FailureKind::InvalidRequest, error),
        (_, true) => Failure::new(FailureKind::Ambiguous, "a key has two different values"),
        (_, false) => Failure::new(FailureKind::Mismatch, "the answer does not fit the type"),
    };
    let (issues, dropped) = issues.finish();
    failure.with_issues(issues, dropped)
}
