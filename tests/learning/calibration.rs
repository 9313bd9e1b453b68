//! Calibrating, and extracting with a calibration.

use llm_extract::{
    Calibration, Extracted, Extractor, Finish, Labelled, LlmOutput, ModelError, ModelErrorKind,
    OnChange, Reply, providers,
};
use serde_json::json;

use crate::shop::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/learning/calibration-v1.json");

/// Every third total is wrong, and from 200 on the shop is too.
fn mistake(number: u32, it: &mut Receipt) {
    if number.is_multiple_of(3) || number >= 200 {
        it.total = CASH;
    }
    if number >= 200 {
        it.shop = "Bill".to_owned();
    }
}

/// The extractor that the fixture was made with.
fn extractor() -> (Extractor, Requests) {
    let (model, requests) = model(mistake);
    (Extractor::new(model).learn_from(labelled(0..40)), requests)
}

#[test]
fn it_says_what_it_can_show_and_is_fitted_again_with_no_call() {
    let ((extractor, requests), folder) = (extractor(), tempfile::tempdir().unwrap());
    let calibrate = |precision| {
        extractor
            .calibrate::<Receipt>(precision)
            .journal(folder.path().join("j"))
            .blocking()
            .unwrap()
    };
    let shown = calibrate(0.9);
    let words = "With 95% confidence, at least 90% of the fields that pass are right; 95.9% of fields and 65.0% of documents pass.";
    assert!(shown.to_string().starts_with(words), "{shown}");
    // If this fails, the files of this version no longer apply. Raise the version.
    let json = serde_json::to_string(&shown).unwrap();
    assert!(shown == Calibration::open(FIXTURE).unwrap(), "it is now {json}");

    let too_high = calibrate(0.99);
    assert_eq!((too_high.threshold(), too_high.best_precision()), (None, shown.best_precision()));
    assert!(too_high.to_string().contains("99% needs about 3"), "{too_high}");
    let requests = requests.lock().unwrap();
    assert_eq!(requests.len(), 40);
    for numbers in requests.iter().map(numbers_in) {
        assert!(numbers.len() == 7 && !numbers[..6].contains(&numbers[6]), "{numbers:?}");
    }
    let failure =
        extractor.calibration(too_high).extract::<Receipt>(text(50)).blocking().unwrap_err();
    assert!(failure.to_string().contains("could not show the precision"), "{failure}");
}

#[test]
fn a_field_below_the_threshold_is_unsure_and_a_run_with_many_of_them_says_so() {
    let extractor = extractor().0.calibration(Calibration::open(FIXTURE).unwrap());
    for number in 50..80 {
        let result = extractor.extract::<Receipt>(text(number)).blocking().unwrap();
        let doubts: Vec<_> = result.doubts.iter().map(|it| (it.path(), it.code())).collect();
        assert_eq!(doubts, Vec::from_iter(number.is_multiple_of(3).then_some(("total", "unsure"))));
        assert_eq!(result.sure().is_err(), number.is_multiple_of(3));
    }
    assert_eq!(extractor.drift(), None);
    (200..240).for_each(|number| drop(extractor.extract::<Receipt>(text(number)).blocking()));
    assert!(extractor.drift().unwrap().contains("far from the 3% of the calibration"));
}

#[test]
fn results_in_a_journal_get_the_doubts_of_the_calibration_in_force() {
    let ((plain, requests), folder) = (extractor(), tempfile::tempdir().unwrap());
    let calibrated = plain.clone().calibration(Calibration::open(FIXTURE).unwrap());
    let doubts = [&calibrated, &plain, &calibrated].map(|extractor| {
        let mut results =
            extractor.batch::<Receipt>([("a", text(51))]).resume(folder.path().join("j")).unwrap();
        results.blocking_next().unwrap().unwrap().unwrap().result.unwrap().doubts.len()
    });
    assert_eq!((doubts, requests.lock().unwrap().len()), ([1, 0, 1], 1));
}

#[test]
fn it_refuses_another_type_model_prompt_or_labels_with_no_call() {
    #[derive(Debug, LlmOutput)]
    #[allow(dead_code, reason = "it is never read")]
    struct Shop {
        shop: String,
    }
    let (calibration, (extractor, requests)) = (Calibration::open(FIXTURE).unwrap(), extractor());
    let other = replying("other", |_| Reply::new("", Finish::Stop)).0;
    for (extractor, words) in [
        (Extractor::new(other).learn_from(labelled(0..40)), "made for the model test/reader"),
        (extractor.clone().instructions("Be brief."), "another prompt"),
        (extractor.clone().example_tokens(10), "another prompt"),
        (extractor.clone().temperature(1.5), "another prompt"),
        (extractor.clone().learn_from(labelled(0..39)), "other checked documents"),
        (Extractor::new(model(mistake).0), "needs the checked documents"),
    ] {
        let call = extractor.calibration(calibration.clone()).extract::<Receipt>(text(50));
        let failure = call.blocking().unwrap_err();
        assert!(
            failure.code() == "invalid_request" && failure.to_string().contains(words),
            "{failure}"
        );
    }
    let failure =
        extractor.calibration(calibration).extract::<Shop>(text(50)).blocking().unwrap_err();
    assert!(failure.to_string().contains("another type"), "{failure}");
    assert!(requests.lock().unwrap().is_empty());

    let file = tempfile::NamedTempFile::new().unwrap();
    for (json, words) in
        [(r#"{"version": 2}"#, "has version 2"), ("", "is empty"), ("[]", "not a calibration")]
    {
        std::fs::write(&file, json).unwrap();
        assert!(Calibration::open(&file).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn picked_and_repeated_documents_are_no_evidence() {
    let mut labelled = labelled(0..10);
    for number in 10..40 {
        labelled.add_picked(number, &text(number), &receipt(number)).unwrap();
        labelled.add(format!("copy {number}"), &text(1), &receipt(1)).unwrap();
    }
    let (model, requests) = model(no_mistake);
    let extractor = Extractor::new(model).learn_from(labelled);
    let words = extractor.calibrate::<Receipt>(0.9).blocking().unwrap().to_string();
    assert_eq!(requests.lock().unwrap().len(), 10);
    for part in ["cannot be shown", "the evidence: 10", "unsure: 30", "another's text: 30"] {
        assert!(words.contains(part), "{words}");
    }
}

#[test]
fn a_model_that_does_not_answer_gives_no_calibration() {
    let down = providers::from_fn(|_| {
        std::future::ready(Err(ModelError::new(ModelErrorKind::Unavailable, "down")))
    });
    let extractor = Extractor::new(down);
    let code = |extractor: &Extractor, precision| {
        extractor.calibrate::<Receipt>(precision).blocking().unwrap_err().code()
    };
    assert_eq!(code(&extractor, 0.9), "invalid_request");
    let extractor = extractor.learn_from(labelled(0..2));
    assert_eq!(
        [99.0, f64::NAN, 0.9].map(|it| code(&extractor, it)),
        ["invalid_request", "invalid_request", "provider"]
    );
}

#[test]
fn a_label_that_does_not_fit_the_type_is_evidence_against_the_model() {
    let mut labelled = labelled(0..40);
    for number in 40..80 {
        let label = json!({"shop": 7, "kind": "Toys", "paid": "in part", "total": "unknown"});
        labelled.add(number, &text(number), &label).unwrap();
    }
    let extractor = Extractor::new(model(no_mistake).0).learn_from(labelled);
    let calibration = extractor.calibrate::<Receipt>(0.9).blocking().unwrap();
    assert_eq!(calibration.threshold(), None, "{calibration}");
    assert!(calibration.to_string().contains("the evidence: 80"), "{calibration}");
}

#[test]
fn one_text_with_two_labels_is_evidence_twice() {
    let mut labelled = labelled(0..10);
    labelled.add("again", &text(1), &Receipt { total: CASH, ..receipt(1) }).unwrap();
    let extractor = Extractor::new(model(no_mistake).0).learn_from(labelled);
    let words = extractor.calibrate::<Receipt>(0.9).blocking().unwrap().to_string();
    assert!(words.contains("the evidence: 11"), "{words}");
}

#[test]
fn a_document_that_the_model_failed_on_is_not_asked_about_at_the_next_fit() {
    let (model, requests) = replying("reader", |number| match number {
        3 => Reply::new("I see no receipt.", Finish::Stop),
        _ => Reply::new(json!(receipt(number)).to_string(), Finish::Stop),
    });
    let extractor = Extractor::new(model).learn_from(labelled(0..10));
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| {
        let calibrate = extractor.calibrate::<Receipt>(0.5).journal(folder.path().join("j"));
        (calibrate.blocking().unwrap(), requests.lock().unwrap().len())
    });
    assert!(first.0.to_string().contains("no value from the model: 1"), "{}", first.0);
    assert_eq!(first, second);
}

#[test]
fn what_a_calibration_has_no_evidence_on_is_unsure() {
    let unsure = |result: Extracted<Receipt>| -> Vec<String> {
        let doubts = result.doubts.iter().filter(|doubt| doubt.code() == "unsure");
        doubts.map(|doubt| doubt.path().to_owned()).collect()
    };
    // Only the receipts with even numbers have a table.
    let mut labelled = Labelled::new();
    (1..80).step_by(2).for_each(|it| labelled.add(it, &text(it), &receipt(it)).unwrap());
    let plain = Extractor::new(model(no_mistake).0).learn_from(labelled);
    let mut calibration = serde_json::json!(plain.calibrate::<Receipt>(0.5).blocking().unwrap());
    // No confidence is below this threshold, so it cannot be the cause of a doubt.
    calibration["threshold"] = 0.into();
    let calibrated = plain.clone().calibration(serde_json::from_value(calibration).unwrap());
    let extract = |number| calibrated.extract::<Receipt>(text(number)).blocking().unwrap();
    assert_eq!((unsure(extract(101)), unsure(extract(102))), (vec![], vec!["table".to_owned()]));

    let folder = tempfile::tempdir().unwrap();
    let [_, kept] = [plain.instructions("Be brief."), calibrated].map(|extractor| {
        let batch = extractor.batch::<Receipt>([("a", text(101))]).on_change(OnChange::Keep);
        let mut results = batch.resume(folder.path().join("j")).unwrap();
        results.blocking_next().unwrap().unwrap().unwrap().result.unwrap()
    });
    assert_eq!(unsure(kept), [""]);
}
