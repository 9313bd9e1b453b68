//! What the derive's expansions call. None of it is public API.

pub use core::option::Option::{self, None, Some};

pub use std::borrow::Cow;
pub use std::boxed::Box;
pub use std::string::ToString;
pub use std::sync::OnceLock;

pub use serde::ser::SerializeMap;
pub use serde::{Serialize, Serializer};
pub use serde_json::Value;
#[cfg(feature = "validator")]
pub use validator::{AsRegex, Validate};

pub use crate::dialect::{check, check_flatten, names as dialects};
pub use crate::exchange::read_back;
pub use crate::output::LlmOutput;
pub use crate::read::for_derive::*;
pub use crate::report::Rejection;
pub use crate::shape::{
    Body, Deepest, Depth, Describe, Enum, Field, Format, JsonRules, Link, Marks, Named, Object,
    Presence, Rule, Shape, ShapeAt, Tagging, Variant, Zero, hash, mix, number_text, shape_of,
};

/// Gives a rule that is a closure its argument's type.
pub fn run_rule<T>(rule: impl Fn(&T) -> Result<(), Rejection>, value: &T) -> Result<(), Rejection> {
    rule(value)
}

/// Fails to compile if a provider would refuse the type's schema.
///
/// It is `#[llm(check(...))]` for an instance of a generic type, or for a list or map. The
/// providers are `openai`, `anthropic`, `gemini` and `llamacpp`.
///
/// ```
/// #[derive(llm_extract::LlmOutput)]
/// struct Page<T> {
///     items: Vec<T>,
/// }
///
/// llm_extract::assert_schema!(Page<String>, openai, anthropic);
/// ```
#[macro_export]
macro_rules! assert_schema {
    ($type:ty, $($provider:ident),+ $(,)?) => {$(
        #[allow(long_running_const_eval)]
        const _: () = {
            let shape = $crate::__private::shape_of::<$type, $crate::__private::Deepest>();
            let message = $crate::__private::check(shape, $crate::__private::dialects::$provider);
            if !message.is_empty() {
                ::core::panic!("{}", message.as_str());
            }
        };
    )+};
}
