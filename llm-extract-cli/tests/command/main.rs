//! The command, run as a user runs it.

mod inputs;
mod parse;
mod review;
mod run;
mod score;
mod support;
