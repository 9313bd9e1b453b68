//! The command, run as a user runs it.

mod calibrate;
mod check;
mod export;
mod init;
mod inputs;
mod library;
mod long;
mod parse;
mod review;
mod run;
mod score;
mod support;
mod tables;
mod unattended;
