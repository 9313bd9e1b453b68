//! What must not change by accident: released names, and the order of the modules.

mod layers;
mod names;
