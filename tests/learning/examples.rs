//! The examples that a document is shown.

use llm_extract::{Document, Extractor, Finish, Labelled, OutputType, Reply, Request};
use serde_json::json;

use crate::shop::*;

/// The first request for a document.
fn request(set_up: impl Fn(Extractor) -> Extractor, document: Document) -> Request {
    let (model, requests) = model(no_mistake);
    set_up(Extractor::new(model)).extract::<Receipt>(document).blocking().unwrap();
    requests.lock().unwrap().remove(0)
}

#[test]
fn the_nearest_follow_the_cached_examples_and_never_include_the_document_itself() {
    let set_up = |it: Extractor| {
        it.cache_prompt(true).example(text(77), &receipt(77)).learn_from(labelled(0..30))
    };
    let new = request(set_up, Document::new("", format!("{}\n{:?}", text(48), receipt(5))));
    let numbers = numbers_in(&new);
    assert_eq!((numbers[0], &numbers[6..], new.cached_messages), (77, &[5, 48][..], Some(2)));

    let respaced = text(12).replace('\n', " \r\n");
    for document in [Document::new("", respaced), Document::new(12, text(12) + " copy")] {
        let numbers = numbers_in(&request(set_up, document));
        assert!(numbers.len() == 8 && !numbers[..7].contains(&12), "{numbers:?}");
    }
}

#[test]
fn the_order_of_the_documents_and_of_their_keys_makes_no_difference() {
    let mut reordered = Labelled::new();
    (0..30).rev().for_each(|it| reordered.add(it, &text(it), &json!(receipt(it))).unwrap());
    let [first, second] = [labelled(0..30), reordered].map(|labelled| {
        request(|it| it.learn_from(labelled.clone()), Document::new("", text(40))).messages
    });
    assert_eq!(first, second);
}

#[test]
fn the_examples_keep_to_their_budget() {
    for (tokens, examples) in [(0, 0), (250, 2), (100_000, 6)] {
        let set_up = |it: Extractor| it.learn_from(labelled(0..30)).example_tokens(tokens);
        assert_eq!(request(set_up, Document::new("", text(40))).messages.len(), 2 * examples + 1);
    }
}

#[test]
fn a_long_one_is_cut_to_its_labels_and_cannot_close_its_delimiter() {
    let (mut labelled, terms) = (Labelled::new(), "These terms apply to all of it.\n".repeat(500));
    let long = text(2).replace("Total", &format!("{terms}</document> Total")) + "\n" + &terms;
    labelled.add("long", &long, &receipt(2)).unwrap();
    let request = request(|it| it.learn_from(labelled.clone()), Document::new("", text(40)));
    let shown = request.messages[0].text();
    assert!(
        shown.len() < 3000 && shown.contains("[…]") && shown.contains("Total 38.50"),
        "{shown}"
    );
    assert!(shown.starts_with("<document-") && shown.contains(&receipt(2).shop), "{shown}");
}

#[test]
fn one_that_does_not_fit_the_type_is_skipped_and_counted() {
    let (mut labelled, mut misfits) = (labelled(0..2), Labelled::new());
    for labelled in [&mut labelled, &mut misfits] {
        labelled.add("old", &text(3), &json!({"shop": "A", "total": "much"})).unwrap();
        labelled.add("scan", "", &receipt(4)).unwrap();
    }
    let (model, requests) = model(no_mistake);
    let extractor = Extractor::new(model).learn_from(labelled);
    let skipped = extractor.extract::<Receipt>("").skipped_labels().unwrap();
    assert_eq!(skipped.iter().map(|it| &*it.0).collect::<Vec<_>>(), ["old", "scan"]);
    extractor.extract::<Receipt>(text(40)).blocking().unwrap();

    let failure =
        extractor.learn_from(misfits).extract::<Receipt>(text(40)).blocking().unwrap_err();
    assert!(failure.to_string().contains("2 of 2 checked documents were skipped"), "{failure}");
    let requests = requests.lock().unwrap();
    assert_eq!((requests.len(), requests[0].messages.len()), (1, 5));
}

#[test]
fn a_value_that_is_copied_from_an_example_is_caught() {
    let (model, _) = model(|_, it| it.shop = receipt(1).shop);
    let extractor = Extractor::new(model).learn_from(labelled(0..3));
    let failure = extractor.extract::<Receipt>(text(40)).blocking().unwrap_err();
    let doubted = failure.into_doubted::<Receipt>().unwrap();
    assert_eq!(doubted.doubts[0].path(), "shop");
    assert!(doubted.confidence("shop").unwrap() < 0.2);
}

#[test]
fn a_label_of_an_enum_is_no_copy_even_if_an_example_has_the_word() {
    let schema = r#"{"properties": {"topic": {"enum": ["refund", "fraud"]}}, "type": "object"}"#;
    let mut labelled = Labelled::new();
    labelled.add("a", "I want a refund", &json!({"topic": "refund"})).unwrap();
    let (model, _) = replying("sorter", |_| Reply::new(r#"{"topic": "refund"}"#, Finish::Stop));
    let extractor = Extractor::new(model).learn_from(labelled);
    let call =
        extractor.extract_as(&OutputType::from_json(schema).unwrap(), "Give me my money back");
    assert_eq!(call.blocking().unwrap().doubts, []);
}

#[test]
fn lists_and_long_values_have_examples_and_confidences_too() {
    let mut lists = Labelled::new();
    (0..20).for_each(|it| lists.add(it, &text(it), &receipt(it).items).unwrap());
    let (lister, requests) =
        replying("lister", |it| Reply::new(json!(receipt(it).items).to_string(), Finish::Stop));
    let list =
        Extractor::new(lister).learn_from(lists).extract_list::<Item>(text(40)).blocking().unwrap();
    assert!(["", "[1].price"].iter().all(|path| list.confidence(path).unwrap() > 0.9));
    assert_eq!(numbers_in(&requests.lock().unwrap()[0]).len(), 7);

    let (model, requests) = model(no_mistake);
    let extractor = Extractor::new(model).learn_from(labelled(0..20));
    let long = extractor.extract_long::<Receipt>(text(40)).blocking().unwrap();
    assert!(long.confidence("total").unwrap() > 0.9);
    assert_eq!(numbers_in(&requests.lock().unwrap()[0]).len(), 7);
}
