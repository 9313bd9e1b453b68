//! Files of checked documents.

use llm_extract::Labelled;

fn open(bytes: impl AsRef<[u8]>) -> std::io::Result<Labelled> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Labelled::open(&file)
}

const LINES: [&str; 3] = [
    r#"{"id": 7, "text": "a\r\nb", "value": {"n": 1}, "note": "mine"}"#,
    r#"{"id": "b", "text": "c", "value": null, "sample": "random"}"#,
    r#"{"id": "c", "text": "d", "value": [], "sample": "picked"}"#,
];

#[test]
fn a_file_is_the_same_however_it_was_saved() {
    for separator in ["\n", "\r\n", "\r", " \n\n", "\n\u{feff}"] {
        let labelled = open(format!("\u{feff}{}{separator}", LINES.join(separator))).unwrap();
        let sample = labelled.sample();
        let sample: Vec<_> = sample.iter().map(|it| (it.id(), it.text())).collect();
        assert_eq!((labelled.len(), sample), (3, vec![("7", "a\nb"), ("b", "c")]));
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_the_cause() {
    for (line, words) in [
        (r#"{"id": "7", "text": "x", "value": 1}"#, "line 2: the id \"7\" is repeated"),
        (r#"{"id": 8, "value": 1}"#, "line 2: missing field `text`"),
        (r#"{"id": 8, "text": "x"}"#, "line 2: missing field `value`"),
        (r#"{"id": 1.5, "text": "x", "value": 1}"#, "not a name or a whole number"),
        (r#"{"id": 8, "text": "x", "value": 1, "sample": "piked"}"#, "its sample is \"piked\""),
        (r#"{"id": 8, "text": "x", "val"#, "line 2: EOF"),
        ("[{}]", "one object on each line"),
    ] {
        let error = open([LINES[0], line].join("\r\n")).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(open("\n").unwrap_err().to_string().contains("has no checked documents"));
    assert!(open(b"{\0}\0").unwrap_err().to_string().contains("save it as UTF-8"));
    assert!(
        Labelled::open("no-such.jsonl").unwrap_err().to_string().starts_with("no-such.jsonl: ")
    );
}
