//! What an exchange needs to know of a type in order to ask for it.

use std::sync::Arc;

use super::Parser;
use crate::failure::Failure;
use crate::json::Tree;
use crate::output::LlmOutput;
use crate::protocol::Finish;
use crate::report::FailureKind;
use crate::schema::{Form, described};

/// What to tell a model about the answer's format.
pub(crate) fn format_prompt<T: LlmOutput>(form: Form) -> Arc<str> {
    described::<T>().prompt(form)
}

#[cfg(feature = "runtime")]
pub(crate) fn type_name<T: LlmOutput>() -> &'static str {
    described::<T>().name
}

pub(crate) fn has_grounded<T: LlmOutput>() -> bool {
    described::<T>().has_grounded
}

/// A worked example's answer, from the JSON that serde wrote. Fails if that is no valid `T`.
pub(crate) fn write_example<T: LlmOutput>(json: &str, form: Form) -> Result<String, Failure> {
    let tree = Tree::parse(json)
        .ok_or_else(|| Failure::new(FailureKind::TooLarge, "the example is too large"))?;
    let is_bare = form == Form::Free && described::<T>().document.is_bare();
    let text = match described::<T>().lowered(form).lower_root(tree) {
        Tree::Bool(answer) if is_bare => if answer { "yes" } else { "no" }.to_owned(),
        Tree::Text(label) if is_bare => label,
        tree => format!("{tree:#}"),
    };
    match Parser::new().form(form).parse::<T>(&text, Finish::Stop) {
        // An example may show facts that a business rule would refuse.
        Err(failure) if failure.kind() != FailureKind::Rejected => Err(failure),
        _ => Ok(text),
    }
}
