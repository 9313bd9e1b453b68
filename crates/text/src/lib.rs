//! The parts of llm-extract that work on plain text, and know no model and no output type.
//!
//! [`grounding`] finds a value in a text, however it is printed there. [`chunk`] cuts a long text
//! into chunks.
//!
//! ```
//! use llm_extract_text::grounding::{SoughtKind, Source};
//!
//! let source = Source::new("Total: 1.234,50 EUR".into());
//! assert_eq!(source.spans("1234.5", SoughtKind::Number), [7..15]);
//! ```

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod chunk;
pub mod grounding;
pub mod printable;
