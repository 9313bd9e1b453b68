//! Grounding in a whole extraction: attachments, locales, scales and pages.

use chrono::NaiveDate;
use llm_extract::providers::Scripted;
use llm_extract::{Extractor, Grounding, LlmOutput};

use crate::fixtures::{Fact, list_facts, model, paragraphs, summary};

#[derive(Debug, LlmOutput)]
struct Bill {
    #[llm(grounded)]
    total: u32,
}

#[test]
fn a_value_that_may_be_in_an_attachment_is_unchecked_and_costs_no_call() {
    for (note, is_checked) in [("", false), ("The bill is attached.", true)] {
        let extractor = Extractor::new(Scripted::new([r#"{"total": 265}"#]));
        let result = extractor.extract::<Bill>(note).image("image/png", [0]).blocking();
        assert_eq!(summary(&result), ("doubted", 1), "{note}");
        let bill = result.unwrap_err().into_doubted::<Bill>().unwrap();
        let doubts: Vec<_> = bill.doubts.iter().map(|it| (it.path(), it.code())).collect();
        assert_eq!(doubts, [("total", "unchecked")]);
        assert_eq!((bill.value.total, bill.grounding.is_checked()), (265, is_checked));
    }

    let extractor = Extractor::new(Scripted::new([r#"{"total": 265}"#]));
    let bill = extractor.extract::<Bill>("Total 265").image("image/png", [0]).blocking().unwrap();
    assert_eq!(bill.grounding.span("total"), Some(6..9));
}

#[test]
fn cents_that_become_dollars_after_a_refusal_are_doubted() {
    let extractor = Extractor::new(Scripted::new([r#"{"total": 26500}"#, r#"{"total": 265}"#]));
    let failure = extractor.extract::<Bill>("Total $265.00").blocking().unwrap_err();
    assert_eq!(failure.doubts().iter().map(|it| it.code()).collect::<Vec<_>>(), ["changed"]);
}

#[test]
fn the_model_is_told_the_locale_and_the_other_reading_is_asked_for_again() {
    #[derive(Debug, LlmOutput)]
    struct Due {
        #[llm(grounded)]
        on: NaiveDate,
    }
    let model = Scripted::new([r#"{"on": "2024-03-04"}"#, r#"{"on": "2024-04-03"}"#]);
    let extractor = Extractor::new(model.clone()).locale("en-GB");
    let due = extractor.extract::<Due>("Due 03/04/2024").blocking().unwrap();
    assert_eq!(due.value.on.to_string(), "2024-04-03");
    let first = &model.requests()[0];
    let said: String = first.messages.iter().map(|message| message.text()).collect();
    assert!(format!("{:?}{said}", first.system).contains("en-GB. Dates have the day first"));

    let bad = extractor.extract::<Due>("Due 03/04/2024").locale("en-UK").blocking();
    assert_eq!(summary(&bad), ("invalid_request", 0));
}

#[test]
fn merged_and_stored_results_have_the_pages_of_the_whole_text() {
    let pages = |grounding: &Grounding| -> Vec<_> {
        grounding.iter().map(|(path, _)| grounding.page(path).unwrap()).collect()
    };
    let text = paragraphs(4).replace("\n\n", "\n\n\x0c");
    let extractor = Extractor::new(model(|request| Ok(list_facts(request, usize::MAX))));
    let list =
        extractor.extract_list::<Fact>(&text).chunk_chars(text.len() / 3).blocking().unwrap();
    assert!(list.ledger.calls() > 1);
    assert_eq!(pages(&list.grounding), [1, 2, 3, 4]);

    let folder = tempfile::TempDir::new().unwrap();
    let extractor = Extractor::new(Scripted::new([r#"{"total": 265}"#]));
    for is_resumed in [false, true] {
        let batch = extractor.batch::<Bill>([("a", "Cover\x0cTotal 265")]);
        let mut feed = batch.resume(folder.path().join("journal.jsonl")).unwrap();
        let done = feed.blocking_next().unwrap().unwrap().unwrap();
        assert_eq!((done.resumed, pages(&done.result.unwrap().grounding)), (is_resumed, vec![2]));
        assert!(feed.blocking_next().unwrap().is_none());
    }
}
