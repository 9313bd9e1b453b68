//! The four verdicts that a user's check can give, and what each does to a value.

use std::error::Error;
use std::fmt::Display;

use crate::failure::Failure;
use crate::json::Tree;
use crate::report::{Doubt, FailureKind, Issue, Path, Rejection, Segment};
use crate::text::excerpt;

/// Why a [`verify`](crate::Extraction::verify) check does not simply pass a value.
///
/// | Made from | Says | Effect |
/// |---|---|---|
/// | A text, an [`Issue`] or a list of issues | The model misread | A re-ask, then `mismatch` |
/// | A [`Doubt`] or a list of doubts | A person should look | The value comes with the doubt |
/// | A [`Rejection`] | The facts are unacceptable | `rejected`, with no call |
/// | [`Objection::error`], an `io::Error` or a boxed error | The check could not run | `check_error`, which a rerun retries |
#[derive(Clone, Debug)]
pub struct Objection(Verdict);

#[derive(Clone, Debug)]
enum Verdict {
    Issues(Vec<Issue>),
    Doubts(Vec<Doubt>),
    Rejection(Rejection),
    Error(String),
}

impl Objection {
    /// Says that the check itself could not run, as when its database is down.
    pub fn error(cause: impl Display) -> Self {
        Self(Verdict::Error(cause.to_string()))
    }

    /// Whether the value cannot be accepted as it is.
    pub(crate) fn is_refusal(&self) -> bool {
        !matches!(self.0, Verdict::Doubts(_))
    }

    /// Whether the extraction ends here, whatever other checks would say.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self.0, Verdict::Rejection(_) | Verdict::Error(_))
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr,)*) => {
        $(impl From<$from> for Objection {
            fn from(from: $from) -> Self {
                Self($convert(from))
            }
        })*
    };
}

conversions! {
    Vec<Issue> => Verdict::Issues,
    Issue => |issue| Verdict::Issues(vec![issue]),
    String => |message| Verdict::Issues(vec![Issue::at("", message)]),
    &str => |message| Verdict::Issues(vec![Issue::at("", message)]),
    Vec<Doubt> => Verdict::Doubts,
    Doubt => |doubt| Verdict::Doubts(vec![doubt]),
    Rejection => Verdict::Rejection,
    std::io::Error => |error| Objection::error(error).0,
    Box<dyn Error + Send + Sync> => |error| Objection::error(error).0,
}

/// Adds the objections to what is known of a valid value. All issues go into one failure, and so
/// into one re-ask.
pub(super) fn apply(
    objections: Vec<Objection>,
    value: &Tree,
    doubts: &mut Vec<Doubt>,
    verdict: &mut Result<(), Rejection>,
) -> Result<(), Failure> {
    let mut found = None::<Vec<Issue>>;
    for Objection(objection) in objections {
        match objection {
            Verdict::Issues(issues) => found.get_or_insert_default().extend(issues),
            Verdict::Doubts(more) => doubts.extend(more),
            Verdict::Rejection(rejection) => {
                *verdict = verdict.clone().and(Err(rejection));
                return Ok(());
            }
            Verdict::Error(cause) => {
                let message = format!("a check could not run: {cause}");
                let failure = Failure::new(FailureKind::CheckError, message);
                return Err(failure.with_draft(Some(value.clone())));
            }
        }
    }
    let Some(mut issues) = found else { return Ok(()) };
    for issue in &mut issues {
        if let Some(part) = part_at(value, &Path::from_text(&issue.path)) {
            issue.found = excerpt(&format!("{part:#}"), 60);
        }
    }
    let failure = Failure::new(FailureKind::Mismatch, "the answer failed a check");
    Err(failure.with_issues(issues, 0).with_draft(Some(value.clone())))
}

fn part_at<'t>(tree: &'t Tree, path: &Path) -> Option<&'t Tree> {
    path.0.iter().try_fold(tree, |tree, step| match (tree, step) {
        (Tree::List(items), Segment::Index(index)) => items.get(*index),
        (_, Segment::Field(name)) => tree.get(name),
        _ => None,
    })
}
