//! What does not compile, and the message for it. `TRYBUILD=overwrite` rewrites the messages.

#[test]
fn each_mistake_has_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
