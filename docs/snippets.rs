//! Has `cargo test` compile and run the Rust snippets of the README and the manual.

#![cfg(doctest)]

macro_rules! pages {
    ($($page:ident $file:literal)*) => {$(
        #[doc = include_str!($file)]
        mod $page {}
    )*};
}

pages! {
    readme "../README.md"
    attributes "attributes.md"
    batches "batches.md"
    failures "failures.md"
    grounding "grounding.md"
    long_input "long-input.md"
    parsing "parsing.md"
    providers "providers.md"
    schemas "schemas.md"
}
