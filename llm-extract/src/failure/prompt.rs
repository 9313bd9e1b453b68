//! The user turn that asks a model to mend its reply.

use std::fmt::Write;

use super::Details;
use crate::report::FailureKind;
use crate::text::excerpt;

/// The longest line, in characters. With the cap on issues, it bounds the prompt.
const LINE: usize = 600;

pub(super) fn write(failure: &Details) -> String {
    let first_code = failure.issues.first().map_or("", |issue| issue.code.as_str());
    let mut prompt = String::from(match failure.kind {
        FailureKind::Syntax if first_code == "shortened" => "Your reply seems to leave data out.",
        FailureKind::NoValue if first_code == "aside" => {
            "Your reply shows a value, but does not give it as the answer."
        }
        FailureKind::NoValue => "Your reply holds no answer.",
        FailureKind::Syntax => "Your reply is not valid JSON.",
        FailureKind::Ambiguous => "Your reply gives more than one answer.",
        _ => "Your reply does not fit the required type.",
    });
    let shown = failure.issues.len().min(failure.issues_shown);
    for issue in &failure.issues[..shown] {
        let _ = write!(prompt, "\n- {}", excerpt(&issue.to_string(), LINE));
    }
    let more = failure.issues.len() - shown + failure.issues_dropped;
    if more > 0 {
        let _ = write!(prompt, "\n- and {more} more");
    }
    prompt.push_str(match failure.kind {
        FailureKind::NoValue => "\nReply with the answer only.",
        FailureKind::Ambiguous => "\nReply with exactly one answer, and nothing else.",
        _ => "\nReply with the whole corrected answer, and nothing else. Keep what was right.",
    });
    prompt
}
