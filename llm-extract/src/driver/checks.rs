//! A user's check of a value that may do I/O, such as a look-up in a database.

use std::marker::PhantomData;

use futures_util::future::BoxFuture;

use crate::failure::Failure;
use crate::json::Tree;
use crate::parser::Reading;
use crate::report::{FailureKind, Issue, Path, Rejection, Segment};
use crate::text::excerpt;

/// Why a [`verify`](super::Extract::verify) check does not pass a value. Make one with `into()`.
///
/// A text, an [`Issue`] or a list of them says that the model misread, and goes back to it. A
/// [`Rejection`] ends the extraction with no further call, which also suits a look-up that failed.
#[derive(Clone, Debug)]
pub struct Objection(Result<Vec<Issue>, Rejection>);

impl From<Vec<Issue>> for Objection {
    fn from(issues: Vec<Issue>) -> Self {
        Self(Ok(issues))
    }
}

impl From<Issue> for Objection {
    fn from(issue: Issue) -> Self {
        vec![issue].into()
    }
}

impl From<String> for Objection {
    fn from(message: String) -> Self {
        Issue::at("", message).into()
    }
}

impl From<&str> for Objection {
    fn from(message: &str) -> Self {
        Issue::at("", message).into()
    }
}

impl From<Rejection> for Objection {
    fn from(rejection: Rejection) -> Self {
        Self(Err(rejection))
    }
}

/// An async closure or function that borrows a `T`, and whose future is `Send`.
///
/// `AsyncFn` cannot say the latter. It is implemented for all that fit, so never implement it.
pub trait Verifier<'v, T: 'v, E>: FnOnce(&'v T) -> <Self as Verifier<'v, T, E>>::Future {
    /// What a call returns.
    type Future: Future<Output = Result<(), E>> + Send;
}

impl<'v, T: 'v, E, F, Fut> Verifier<'v, T, E> for F
where
    F: FnOnce(&'v T) -> Fut,
    Fut: Future<Output = Result<(), E>> + Send,
{
    type Future = Fut;
}

/// A [`Verifier`] behind `dyn`.
pub(super) trait Check<T>: Send + Sync {
    fn run<'v>(&'v self, value: &'v T) -> BoxFuture<'v, Result<(), Objection>>;
}

/// Runs the checks on a valid value. All that they find goes into one failure, so into one re-ask.
pub(super) async fn verify<T: Sync>(
    mut reading: Reading<T>,
    checks: &[Box<dyn Check<T> + '_>],
) -> Result<Reading<T>, Failure> {
    let mut found = None::<Vec<Issue>>;
    for check in checks {
        match check.run(&reading.value).await {
            Ok(()) => {}
            Err(Objection(Ok(issues))) => found.get_or_insert_default().extend(issues),
            Err(Objection(Err(rejection))) => {
                reading.findings.verdict = Err(rejection);
                return Ok(reading);
            }
        }
    }
    let Some(mut issues) = found else { return Ok(reading) };
    let tree = reading.findings.tree;
    for issue in &mut issues {
        if let Some(part) = part_at(&tree, &issue.path, &mut Path::default()) {
            issue.found = excerpt(&format!("{part:#}"), 60);
        }
    }
    let failure = Failure::new(FailureKind::Mismatch, "the answer failed a check");
    Err(failure.with_issues(issues, 0).with_draft(Some(tree)))
}

/// The part of `tree` whose path reads as `wanted`. `tree` itself is at `here`.
fn part_at<'t>(tree: &'t Tree, wanted: &str, here: &mut Path) -> Option<&'t Tree> {
    if wanted.strip_prefix(&here.to_string())?.is_empty() {
        return Some(tree);
    }
    tree.children().into_iter().enumerate().find_map(|(index, child)| {
        here.0.push(match tree {
            Tree::Object(entries) => Segment::Key(entries[index].0.clone()),
            _ => Segment::Index(index),
        });
        let part = part_at(child, wanted, here);
        here.0.pop();
        part
    })
}

/// Calls a clone of its closure each time, so that the future may own what the closure captured.
pub(super) struct Cloning<F, E>(pub F, pub PhantomData<fn() -> E>);

impl<T: Sync, E: Into<Objection>, F> Check<T> for Cloning<F, E>
where
    F: for<'v> Verifier<'v, T, E> + Clone + Send + Sync,
{
    fn run<'v>(&'v self, value: &'v T) -> BoxFuture<'v, Result<(), Objection>> {
        let checking = (self.0.clone())(value);
        Box::pin(async move { checking.await.map_err(Into::into) })
    }
}
