//! The confidence of each field, with no calibration.

use llm_extract::{Document, Extracted, Extractor, Finish, Reply};

use crate::shop::*;

/// Receipts from 100 on have one mistake each, by their last digit.
const WRONG: [&str; 7] = ["total", "shop", "table", "paid", "kind", "items", "items[0].price"];

fn mistake(number: u32, it: &mut Receipt) {
    match number.checked_sub(100) {
        Some(0) => it.total = CASH,
        Some(1) => it.shop += " Nails",
        Some(2) => it.table = None,
        Some(3) => it.paid ^= true,
        Some(4) => it.kind = Kind::Food,
        Some(5) => drop(it.items.pop()),
        Some(6) => it.items[0].price = it.total,
        _ => {}
    }
}

#[test]
fn every_field_has_one_and_only_the_wrong_ones_are_unlikely() {
    let (model, requests) = model(mistake);
    let extractor = Extractor::new(model).learn_from(labelled(0..40));
    let extract = |number| extractor.extract::<Receipt>(text(number)).blocking().unwrap();
    // The first is among the checked documents, and the second has no table.
    for right in [extract(8), extract(51)] {
        let paths: Vec<_> = right.confidences().map(|(path, _)| path).collect();
        let items = ["items", "items[0].name", "items[0].price", "items[1].name", "items[1].price"];
        assert_eq!(paths, [&items[..], &["kind", "paid", "shop", "table", "total"]].concat());
        assert!(right.confidences().all(|(_, it)| (0.9..1.0).contains(&it)), "{right:?}");
        assert_eq!((right.confidence("tot"), right.doubts.len()), (None, 0));
    }
    for (number, path) in (100..).zip(WRONG) {
        let wrong = extract(number);
        assert!(wrong.confidence(path).unwrap() < 0.5, "{path} in {wrong:?}");
        assert_eq!(wrong.confidence(""), wrong.confidence(path));
    }
    assert_eq!(extract(106).confidence("items[0]"), extract(106).confidence("items[0].price"));
    assert_eq!(requests.lock().unwrap().len(), 11);
}

#[test]
fn without_checked_documents_there_is_none() {
    let (model, requests) = model(no_mistake);
    let result = Extractor::new(model).extract::<Receipt>(text(1)).blocking().unwrap();
    assert_eq!((result.confidence("total"), result.confidence("")), (None, None));
    assert!(!requests.lock().unwrap()[0].token_probabilities);
}

#[test]
fn a_checked_document_is_not_judged_by_its_own_label() {
    let confidences = |own_total| {
        let mut labelled = labelled(0..20);
        labelled.add("own", &text(100), &Receipt { total: own_total, ..receipt(100) }).unwrap();
        let extractor = Extractor::new(model(mistake).0).learn_from(labelled);
        let documents = [Document::new("", text(100)), Document::new("own", text(100) + ".")];
        documents.map(|it| extractor.extract::<Receipt>(it).blocking().unwrap().confidence("total"))
    };
    assert_eq!(confidences(CASH), confidences(receipt(100).total));
}

#[test]
fn an_improbable_token_lowers_only_the_value_that_it_is_in() {
    let extract = |logprob: f64| {
        let (model, requests) = replying("reader", move |number| {
            let json = serde_json::to_string(&receipt(number)).unwrap();
            let is_improbable = |token: &str| matches!(token, "479." | "shop\"");
            let tokens = json.split_inclusive(['"', ':', '.']);
            let tokens = tokens.map(|it| (it, if is_improbable(it) { logprob } else { 0.0 }));
            Reply::new(&json, Finish::Stop).with_tokens(tokens)
        });
        let extractor = Extractor::new(model).learn_from(labelled(0..10));
        let result = extractor.extract::<Receipt>(text(51)).blocking().unwrap();
        assert!(requests.lock().unwrap()[0].token_probabilities);
        ["shop", "total"].map(|path| result.confidence(path).unwrap())
    };
    let (sure, unsure) = (extract(0.0), extract(-9999.0));
    assert!(sure[0] == unsure[0] && sure[1] > unsure[1] + 0.05, "{sure:?} and {unsure:?}");
}

#[test]
fn a_second_opinion_counts_for_a_value_or_against_it() {
    let alone = Extractor::new(model(no_mistake).0).learn_from(labelled(0..10));
    let checked = alone.clone().second_opinion(model(mistake).0);
    let [alone, checked] =
        [alone, checked].map(|it| it.extract::<Receipt>(text(100)).blocking().unwrap());
    assert!(checked.confidence("total") < alone.confidence("total"));
    assert!(checked.confidence("shop") > alone.confidence("shop"));
}

#[test]
fn confidences_are_stored_with_a_result_and_in_a_journal() {
    let (folder, (model, requests)) = (tempfile::tempdir().unwrap(), model(mistake));
    let extractor = Extractor::new(model).learn_from(labelled(0..10));
    let run = |extractor: &Extractor| {
        let batch = extractor.batch::<Receipt>([("a", text(100))]);
        batch.resume(folder.path().join("journal")).unwrap().blocking_next().unwrap().unwrap()
    };
    let [first, second] = [0, 1].map(|_| run(&extractor).unwrap());
    let lines = [&first, &second].map(|done| serde_json::json!(done)["confidence"].clone());
    assert!(second.resumed && lines[0] == lines[1] && lines[0]["total"].is_f64());
    let stored = serde_json::to_string(&first.result.unwrap()).unwrap();
    let stored: Extracted<serde_json::Value> = serde_json::from_str(&stored).unwrap();
    assert_eq!(stored.confidence("total"), lines[0]["total"].as_f64());

    let error = run(&extractor.learn_from(labelled(0..11))).unwrap_err().to_string();
    assert!(error.contains("other checked documents"), "{error}");
    assert_eq!(requests.lock().unwrap().len(), 1);
}
