//! The fallback parser, the strict parser and the stream parser.

mod corpus;
mod targets;
