//! Finds the useful part of a network library's error.

use std::error::Error;

/// The innermost error's text. The outer ones say only that a request failed.
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.last().unwrap_or(error).to_string()
}
