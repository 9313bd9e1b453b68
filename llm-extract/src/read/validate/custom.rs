//! The user's own functions: `custom` on a field, and `schema` across fields.

use std::fmt::Display;

use crate::read::{At, Reader};

/// Wraps the error of a user's function, so that `complaint` can be chosen by the error's type.
pub struct Said<E>(pub E);

pub struct Complaint {
    code: Option<String>,
    message: String,
}

/// For any error that is `Display`. The validator crate's error has an inherent method of the same
/// name, which is chosen first and keeps its code.
pub trait Displayed {
    fn complaint(self) -> Complaint;
}

impl<E: Display> Displayed for Said<E> {
    fn complaint(self) -> Complaint {
        Complaint { code: None, message: self.0.to_string() }
    }
}

#[cfg(feature = "validator")]
impl Said<validator::ValidationError> {
    pub fn complaint(self) -> Complaint {
        let validator::ValidationError { code, message, .. } = self.0;
        Complaint {
            message: message.unwrap_or(code.clone()).into_owned(),
            code: Some(code.into_owned()),
        }
    }
}

/// Calls a function on a number, which the validator crate passes by value and others by reference.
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

impl Reader<'_> {
    /// Reports a function's error. The attribute's `code` and `message` override the error's own.
    #[cold]
    pub fn custom(
        &mut self,
        at: At,
        complaint: Complaint,
        code: Option<&str>,
        message: Option<&str>,
    ) {
        let code = code.or(complaint.code.as_deref()).unwrap_or("custom");
        self.complain(at, code, message.or(Some(&complaint.message)), &|| {
            "a valid value".to_owned()
        });
    }

    /// How many issues have been found.
    pub fn faults(&self) -> usize {
        self.issues.count()
    }
}
