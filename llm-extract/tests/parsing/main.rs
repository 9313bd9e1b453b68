//! The fallback parser, the strict parser and the stream parser.

mod calls;
mod corpus;
mod evidence;
mod failures;
mod grounding;
mod grounding_corpus;
mod lossless;
mod manual;
mod properties;
mod prose;
mod protocol;
mod schema_corpus;
mod settings;
mod streams;
mod targets;
mod values;
