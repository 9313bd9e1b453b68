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

#[test]
fn a_key_that_a_label_leaves_out_is_null_where_the_type_allows_that() {
    use llm_extract::{Extractor, OutputType, providers::Scripted};
    use serde_json::json;

    let object = |properties: serde_json::Value| {
        let keys: Vec<_> = properties.as_object().unwrap().keys().cloned().collect();
        json!({"type": "object", "properties": properties, "required": keys})
    };
    let row = object(json!({"name": {"type": "string"}, "note": {"type": ["string", "null"]}}));
    let rows = json!({"type": "array", "items": row});
    let schema = object(json!({"city": {"type": ["string", "null"]}, "rows": rows}));
    let output = OutputType::from_json(&schema.to_string()).unwrap();
    let mut labelled = Labelled::new();
    labelled.add("sparse", "Tea", &json!({"rows": [{"name": "Tea"}]})).unwrap();
    labelled.add("nameless", "Oslo", &json!({"city": "Oslo", "rows": [{}]})).unwrap();
    let extractor = Extractor::new(Scripted::new(["{}"])).learn_from(labelled);
    let skipped = extractor.extract_as(&output, "Coffee").skipped_labels().unwrap();
    let [(id, why)] = &skipped[..] else { panic!("{skipped:?}") };
    assert!(id == "nameless" && why.contains("rows[0].name should be"), "{why}");
}
