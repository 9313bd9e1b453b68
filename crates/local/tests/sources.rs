//! How a model is named. The tests that run one use it through `llm-extract`, in `tests/local`.

use llm_extract_local::{ErrorKind, Model};

#[test]
fn a_hub_id_may_have_a_revision_and_a_file() {
    for source in ["owner/name", "owner/name@v1.0", "owner/name/a.gguf", "owner/name@v1/a.gguf"] {
        assert!(Model::new(source).is_ok(), "{source}");
    }
}

#[test]
fn a_name_that_could_leave_its_place_in_a_url_or_a_path_is_refused() {
    for source in ["name", "owner/..", "owner/name@..", "owner/name@", "a/b?c", "a@v1/b", "a/b/c"] {
        assert_eq!(Model::new(source).unwrap_err().kind, ErrorKind::Setup, "{source}");
    }
}
