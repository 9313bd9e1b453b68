//! The derive: serde's attributes, validation, business rules and schemas.

mod business;
mod dialects;
mod doubts;
mod foreign;
mod forms;
mod hygiene;
mod limits;
mod parity;
mod quotes;
mod sent;
mod stated;
mod validation;
mod wording;
