//! The user's own functions: `custom` on a field, and `schema` across fields.

use std::fmt::Display;

use super::report_in_field;
use crate::read::{At, Reader};

/// Wraps the error of a user's function, so that `complaint` can be chosen by the error's type.
pub struct UserError<E>(pub E);

pub struct CodeAndMessage {
    code: Option<String>,
    message: String,
}

/// Gives the message of any error that is `Display`. The validator crate's error has an inherent
/// method of the same name, which the compiler prefers, and which also gives its code.
pub trait DisplayedError {
    fn code_and_message(self) -> CodeAndMessage;
}

impl<E: Display> DisplayedError for UserError<E> {
    fn code_and_message(self) -> CodeAndMessage {
        CodeAndMessage { code: None, message: self.0.to_string() }
    }
}

#[cfg(feature = "validator")]
impl UserError<validator::ValidationError> {
    pub fn code_and_message(self) -> CodeAndMessage {
        let validator::ValidationError { code, message, .. } = self.0;
        CodeAndMessage {
            message: message.unwrap_or(code.clone()).into_owned(),
            code: Some(code.into_owned()),
        }
    }
}

/// Calls a `custom` function on a number. It may take the number by value, as the validator crate's
/// do, or by reference.
pub trait Check<T, E, const BY_VALUE: bool> {
    fn check(self, value: &T) -> Result<(), E>;
}

impl<T: Copy, E, F: Fn(T) -> Result<(), E>> Check<T, E, true> for F {
    fn check(self, value: &T) -> Result<(), E> {
        self(*value)
    }
}

impl<T, E, F: Fn(&T) -> Result<(), E>> Check<T, E, false> for F {
    fn check(self, value: &T) -> Result<(), E> {
        self(value)
    }
}

/// Reports a function's error. The attribute's `code` and `message` override the error's own.
#[cold]
pub fn report_custom(
    reader: &mut Reader<'_>,
    at: At,
    code_and_message: CodeAndMessage,
    code: Option<&str>,
    message: Option<&str>,
) {
    let code = code.or(code_and_message.code.as_deref()).unwrap_or("custom");
    report_in_field(reader, at, code, message.or(Some(&code_and_message.message)), &|| {
        "a valid value".to_owned()
    });
}
