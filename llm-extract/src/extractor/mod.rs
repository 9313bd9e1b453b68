//! Drives an exchange with a model.
