//! Finding values in a text. The cases are model-written and model-labelled.

mod cases;
mod locales;
mod pages;
