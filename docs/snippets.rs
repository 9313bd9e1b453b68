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
    checked_documents "guides/checked-documents.md"
    doubts "doubts.md"
    guide_batch "guides/batch.md"
    guide_first_extraction "guides/first-extraction.md"
    guide_long_contract "guides/long-contract.md"
    guide_own_client "guides/own-client.md"
    guide_review_queue "guides/review-queue.md"
    failures "failures.md"
    grounding "grounding.md"
    long_input "long-input.md"
    parsing "parsing.md"
    providers "providers.md"
    run_time_schemas "run-time-schemas.md"
    schemas "schemas.md"
}

#[cfg(feature = "files")]
pages! {
    files "files.md"
}
