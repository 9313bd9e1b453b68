//! What [`OutputType::allowed_values`](super::OutputType::allowed_values) takes.

use crate::json::Tree;
use crate::schema::Label;

/// One allowed value of a field: a string, an integer id, or a pair of either and its description.
///
/// `Kind` is inferred. It exists only so that the implementations do not overlap.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an allowed value",
    note = "give strings, integers, or pairs such as `(7, \"Travel and hotels\")`"
)]
pub trait AllowedValue<Kind> {
    #[doc(hidden)]
    fn into_choice(self) -> Choice;
}

/// A public wrapper for `Label`, which is private and so cannot appear in the trait.
pub struct Choice(pub(super) Label);

impl<S: Into<String>> AllowedValue<String> for S {
    fn into_choice(self) -> Choice {
        Choice(Label { value: Tree::Text(self.into()), doc: String::new() })
    }
}

impl<Kind, V: AllowedValue<Kind>, D: Into<String>> AllowedValue<(Kind, String)> for (V, D) {
    fn into_choice(self) -> Choice {
        Choice(Label { doc: self.1.into(), ..self.0.into_choice().0 })
    }
}

macro_rules! ids {
    ($($type:ty),*) => {$(
        impl AllowedValue<i128> for $type {
            fn into_choice(self) -> Choice {
                Choice(Label { value: Tree::Number(self.to_string()), doc: String::new() })
            }
        }
    )*};
}

ids!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
ids!(&i8, &i16, &i32, &i64, &isize, &u8, &u16, &u32, &u64, &usize);
