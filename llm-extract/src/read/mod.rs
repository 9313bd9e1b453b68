//! Reads a Rust value from the tape of tokens. A derive generates little more than calls into this
//! module.

mod allowed;
mod chosen;
mod coerce;
mod derived;
pub(crate) mod evidence;
mod expected;
pub(crate) mod for_derive;
mod issues;
#[cfg(feature = "json-schema")]
mod loaded;
mod node;
mod outline;
mod partial;
mod placeholder;
mod quoted;
mod reader;
mod types;
mod unknown;
#[allow(missing_docs, reason = "only the derive names these")]
mod validate;

use std::fmt::Debug;

use serde::Serialize;

pub(crate) use allowed::Allowed;
#[cfg(feature = "runtime")]
pub(crate) use chosen::unscaled;
pub(crate) use chosen::{Chosen, Leaf, Note, Notes, Remark, Role};
pub(crate) use coerce::envelope::is_schema;
pub(crate) use coerce::naming::{Naming, is_word_of};
pub(crate) use coerce::spelling::alike;
pub(crate) use coerce::structure::read_embedded;
pub(crate) use derived::field::At;
pub(crate) use expected::Wanted;
pub(crate) use issues::Issues;
#[cfg(feature = "json-schema")]
pub(crate) use loaded::{Typed, read_valid};
pub use node::Node;
pub(crate) use outline::Outline;
pub use partial::whole::Whole;
pub(crate) use partial::{LONGEST_KEY, Progress};
pub(crate) use placeholder::is_placeholder;
pub use reader::Reader;
pub(crate) use reader::{Limits, Options, Step};
pub use types::foreign::{Foreign, ForeignType};

use crate::report::Rejection;
use crate::shape::Describe;

/// Reads one type of value. Each supported type is its own codec. A container of other crates'
/// types, such as `Vec<Url>`, is read by the same container of `Auto`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a model's reply",
    note = "add `#[derive(LlmOutput)]` to it",
    note = "the derive does not call a hand-written `Deserialize`; move its checks to `#[serde(try_from = \"...\")]`",
    note = "wrap another crate's type in `llm_extract::Foreign`"
)]
#[doc(hidden)]
pub trait Codec: Describe {
    type Decoded;
    /// The partial value that a stream shows.
    type Draft: Serialize + Clone + Debug + Send + Sync + 'static;

    /// Reads the value at `node`, or returns `None` if it has the wrong type. A broken `validate`
    /// rule is reported but still gives the value, so that one pass finds every issue.
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded>;

    /// Updates a partial value from JSON that may still be incomplete, or returns a new one.
    fn grow(
        reader: &mut Reader<'_>,
        node: Node,
        draft: Option<&mut Self::Draft>,
    ) -> Option<Self::Draft>;

    /// Runs the `validate` rules on a value that was not read, but came from a default.
    #[inline]
    fn validate(_: &mut Reader<'_>, _: &Self::Decoded) {}

    /// Runs the business rules, the innermost first.
    #[inline]
    fn rules(_: &Self::Decoded) -> Result<(), Rejection> {
        Ok(())
    }
}
