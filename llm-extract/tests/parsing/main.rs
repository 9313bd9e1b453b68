//! The fallback parser, the strict parser and the stream parser.

mod calls;
mod corpus;
mod evidence;
mod failures;
mod grounding;
mod manual;
mod properties;
mod protocol;
mod settings;
mod streams;
mod targets;
mod values;
