//! Learning from checked documents: examples, confidences and calibrations.

mod calibration;
mod confidence;
mod examples;
mod labels;
mod shop;
