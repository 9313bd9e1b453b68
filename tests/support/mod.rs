//! A loopback server that speaks the providers' formats, for any test that needs one.

// Each test binary uses a part of this.
#![allow(dead_code)]

mod formats;
pub mod server;
pub mod wire;
