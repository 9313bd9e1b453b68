//! Learns from checked documents: which of them to show as examples, how likely each field of a
//! result is to be right, and above which confidence a field needs no review.
//!
//! `llm-extract-learn` has the models and the statistics. This module turns values into its input.

mod calibration;
mod confidence;
mod drift;
mod entries;
mod examples;
mod labelled;
mod lessons;
mod report;

pub use calibration::Calibration;
pub(crate) use calibration::{Binding, Trial};
pub(crate) use confidence::Circumstances;
pub(crate) use drift::Calibrated;
pub use labelled::Labelled;
pub(crate) use lessons::{Learner, Lessons};
