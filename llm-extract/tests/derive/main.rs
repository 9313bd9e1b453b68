//! The derive: serde's attributes, validation, business rules and schemas.

mod business;
mod dialects;
mod foreign;
mod hygiene;
mod limits;
mod parity;
mod validation;
mod wording;
