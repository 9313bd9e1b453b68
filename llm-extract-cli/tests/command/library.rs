//! The library's feature `files`. Its tests are here, since only this package turns it on.

use llm_extract::files::{Method, Options};
use llm_extract::providers::Scripted;
use llm_extract::{Document, Documents, Extractor, LlmOutput, ModelInfo, Part};

#[derive(Debug, LlmOutput)]
struct Payment {
    #[llm(grounded)]
    amount: f64,
}

const RIGHT: &str = r#"{"amount": 4250}"#;
const NOT_IN_TEXT: &str = r#"{"amount": 4260}"#;

fn sample(name: &str) -> String {
    format!("{}/../crates/files/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn model(sees_images: Option<bool>, replies: &[&str]) -> Scripted {
    let mut info = ModelInfo::new("test", "model");
    info.sees_images = sees_images;
    Scripted::new(replies.iter().copied()).with_info(info)
}

/// How many images each request had.
fn images(model: &Scripted) -> Vec<usize> {
    let count = |request: &llm_extract::Request| {
        let parts = request.messages.iter().flat_map(|message| &message.parts);
        parts.filter(|part| matches!(part, Part::Image { .. })).count()
    };
    model.requests().iter().map(count).collect()
}

#[test]
fn a_value_in_a_scan_has_a_page_and_a_box_and_only_a_model_that_sees_gets_the_picture() {
    let document = Document::open(sample("paid.png")).unwrap();
    for (sees, sent) in [(Some(true), 1), (Some(false), 0), (None, 0)] {
        let model = model(sees, &[RIGHT]);
        let found = Extractor::new(model.clone()).extract::<Payment>(&document).blocking().unwrap();
        assert_eq!((found.value.amount, found.grounding.page("amount")), (4250.0, Some(1)));
        let boxes = document.file().unwrap().boxes(found.grounding.span("amount").unwrap());
        assert_eq!(&document.text()[boxes[0].span.clone()], "4,250.00");
        assert_eq!(images(&model), [sent]);
    }
}

#[test]
fn a_value_that_ocr_did_not_read_is_unchecked_only_if_the_model_saw_the_picture() {
    let document = Document::open(sample("paid.png")).unwrap();
    let seeing = model(Some(true), &[NOT_IN_TEXT]);
    let failure =
        Extractor::new(seeing.clone()).extract::<Payment>(&document).blocking().unwrap_err();
    assert_eq!((failure.doubts()[0].code(), images(&seeing)), ("unchecked", vec![1]));

    let blind = model(Some(false), &[NOT_IN_TEXT, RIGHT]);
    let found = Extractor::new(blind.clone()).extract::<Payment>(&document).blocking().unwrap();
    assert_eq!((found.value.amount, images(&blind)), (4250.0, vec![0, 0]));
}

#[test]
fn a_list_from_a_short_scan_gets_the_picture_too() {
    let document = Document::open(sample("paid.png")).unwrap();
    let seeing = model(Some(true), &[&format!("[{RIGHT}]")]);
    let found =
        Extractor::new(seeing.clone()).extract_list::<Payment>(&document).blocking().unwrap();
    assert_eq!((found.value.len(), images(&seeing)), (1, vec![1]));
}

#[test]
fn with_no_tesseract_and_no_sight_the_failure_says_what_to_install() {
    let options = Options::new().tesseract("there-is-no-such-program");
    let document = Document::open_with(sample("paid.png"), &options).unwrap();
    assert_eq!(document.file().unwrap().pages()[0].method(), Method::Picture);

    let blind = model(Some(false), &[RIGHT]);
    let failure =
        Extractor::new(blind.clone()).extract::<Payment>(&document).blocking().unwrap_err();
    assert!(failure.to_string().contains("apt install tesseract-ocr"), "{failure}");
    assert_eq!((failure.code(), images(&blind)), ("invalid_request", vec![]));

    let unknown = model(None, &[RIGHT]);
    let failure =
        Extractor::new(unknown.clone()).extract::<Payment>(&document).blocking().unwrap_err();
    assert_eq!((failure.doubts()[0].code(), images(&unknown)), ("unchecked", vec![1]));
}

#[test]
fn in_a_batch_a_file_that_cannot_be_read_is_only_its_own_failure() {
    let missing = (0..30).map(|number| format!("missing-{number}.pdf"));
    let paths = missing.chain(["nested-forms.pdf", "debit-credit.pdf"].map(sample));
    let extractor = Extractor::new(model(None, &[r#"{"amount": 250}"#]));
    let batch = extractor.batch::<Payment>(Documents::open(paths, &Options::new()));
    let (mut results, mut codes) = (batch.concurrency(1).stream(), Vec::new());
    while let Some(done) = results.blocking_next().unwrap() {
        codes.push(done.result.map_or_else(|failure| failure.code(), |_| "value"));
    }
    assert_eq!(codes[29..], ["invalid_request", "too_large", "value"]);
}
