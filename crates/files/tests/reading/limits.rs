//! Small files that would take much memory or time.

use llm_extract_files::{ErrorKind, File, Options};

use crate::support::{open_document, pdf, pdf_with, read, sample_bytes, stream};

#[test]
fn a_file_past_a_limit_is_too_large() {
    let form = stream("/Subtype /Form /BBox [0 0 9 9]", "/X Do");
    let image = stream(
        "/Subtype /Image /Width 60000 /Height 60000 /BitsPerComponent 1 /ColorSpace /DeviceGray",
        "0",
    );
    let repeated = r#"<table-row number-rows-repeated="999999"><table-cell number-columns-repeated="999"><p>a</p></table-cell></table-row>"#;
    let enclosed = "Content-Type: message/rfc822\n\n".repeat(20) + "Subject: a\n\nb";
    for (name, bytes, excess) in [
        ("a.pdf", sample_bytes("inflating.pdf"), "once inflated"),
        ("a.pdf", sample_bytes("nested-forms.pdf"), "drawing steps"),
        ("a.pdf", pdf_with("", &[&form], &["/X Do"]).into(), "drawings within drawings"),
        ("a.pdf", pdf_with("", &[&image], &["/X Do"]).into(), "megapixels"),
        ("a.pdf", pdf(&[""; 10_001]).into(), "10000 pages"),
        ("a.png", [sample_bytes("paid.png"), vec![0; 60_000_000]].concat(), "over 50 MB"),
        ("a.html", "<div>".repeat(100_000).into(), "elements within elements"),
        ("a.odt", open_document(&"<p>".repeat(100_000)), "elements within elements"),
        (
            "a.ods",
            open_document(&format!("<spreadsheet><table>{repeated}</table></spreadsheet>")),
            "cells",
        ),
        ("a.eml", enclosed.into(), "attachments within attachments"),
    ] {
        let error = read(name, bytes).unwrap_err();
        assert!(
            error.kind() == ErrorKind::TooLarge && error.to_string().contains(excess),
            "{error}"
        );
    }
}

#[test]
fn a_large_file_is_refused_by_its_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(600_000_000).unwrap();
    let error = File::open(file.path(), &Options::new()).unwrap_err();
    assert_eq!(error.to_string(), "it is too large: the file is over 200 MB");
}
