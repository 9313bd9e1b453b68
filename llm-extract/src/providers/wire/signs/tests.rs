//! Checks that every sign has a sample error. `errors.txt` lists the samples under their meanings,
//! each as a status and a body.

use super::super::ErrorBody;
use super::SIGNS;

/// Each error's meaning, status and body. A body that is not JSON is only a message.
fn errors() -> Vec<(&'static str, Option<u16>, serde_json::Value)> {
    let sections = include_str!("errors.txt").split("# ").skip(1);
    let rows = sections.flat_map(|section| {
        let mut lines = section.lines().filter(|line| !line.is_empty());
        let meaning = lines.next().unwrap();
        lines.map(move |line| {
            let (status, body) = line.split_once(' ').unwrap();
            let status = Some(status.parse().unwrap()).filter(|status| *status != 200);
            (meaning, status, serde_json::from_str(body).unwrap_or_else(|_| body.into()))
        })
    });
    rows.collect()
}

#[test]
fn each_error_has_its_meaning() {
    for (expected, status, error) in errors() {
        let meaning = ErrorBody::new(status, error.clone()).meaning();
        assert_eq!(meaning.map_or("None".into(), |m| format!("{m:?}")), expected, "{error}");
    }
}

#[test]
fn each_sign_has_an_error() {
    let errors = errors();
    for (meaning, _, signs) in SIGNS {
        let alike = errors.iter().filter(|error| error.0 == format!("{meaning:?}"));
        let texts: String = alike
            .map(|(_, status, error)| ErrorBody::new(*status, error.clone()))
            .map(|error_body| error_body.labels() + &error_body.words())
            .collect();
        signs.iter().for_each(|sign| assert!(texts.contains(sign), "no error shows `{sign}`"));
    }
}
