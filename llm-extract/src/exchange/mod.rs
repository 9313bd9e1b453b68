//! The retry loop, with no I/O.
