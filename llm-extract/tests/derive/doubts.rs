//! `#[llm(doubt = f)]`: the user's own doubts come with the value.

use llm_extract::{Doubt, Finish, LlmOutput, parse};

#[derive(Debug, LlmOutput)]
#[llm(doubt = adds_up)]
struct Invoice {
    lines: Vec<Line>,
    total: u32,
    #[llm(doubt = |date: &Option<String>| date.is_none().then(|| Doubt::new("", "no date")))]
    date: Option<String>,
    payment: Option<Payment>,
}

#[derive(Debug, LlmOutput)]
struct Line {
    #[llm(doubt = is_usual)]
    #[validate(range(min = 1))]
    amount: u32,
}

#[derive(Debug, PartialEq, LlmOutput)]
#[llm(doubt = is_traceable)]
enum Payment {
    Cash,
    Card,
}

fn adds_up(invoice: &Invoice) -> Option<Doubt> {
    let sum: u32 = invoice.lines.iter().map(|line| line.amount).sum();
    (sum != invoice.total).then(|| Doubt::new("total", format!("the lines add up to {sum}")))
}

fn is_usual(amount: &u32) -> Result<(), Doubt> {
    assert!(*amount > 0, "an invalid value is not shown to a `doubt` function");
    if *amount < 100 { Ok(()) } else { Err(Doubt::new("", "unusually large")) }
}

fn is_traceable(payment: &Payment) -> Vec<Doubt> {
    Vec::from_iter((*payment == Payment::Cash).then(|| Doubt::new("", "cash")))
}

fn doubts<T: LlmOutput>(reply: &str) -> Vec<String> {
    let doubts = parse::<T>(reply, Finish::Stop).unwrap().doubts;
    let mut all: Vec<_> =
        doubts.iter().map(|it| format!("{}: {}", it.path(), it.message())).collect();
    all.sort();
    all
}

#[test]
fn each_doubt_has_its_path_from_the_root() {
    let reply = r#"{"lines": [{"amount": 1}, {"amount": 100}], "total": 7, "payment": ["Cash"]}"#;
    let expected = [
        "date: no date",
        "lines[1].amount: unusually large",
        "payment: cash",
        "total: the lines add up to 101",
    ];
    assert_eq!(doubts::<Invoice>(reply), expected);
    assert_eq!(
        doubts::<Vec<Invoice>>(&format!("[{reply}]")),
        expected.map(|it| format!("[0].{it}"))
    );
    assert_eq!(doubts::<Invoice>(&serde_json::json!(reply).to_string()), expected);
}

#[test]
fn a_sound_value_has_none_and_can_be_sure() {
    let reply = r#"{"lines": [{"amount": 7}], "total": 7, "date": "today", "payment": "Card"}"#;
    let invoice = parse::<Invoice>(reply, Finish::Stop).unwrap().sure().unwrap();
    assert_eq!((invoice.date.as_deref(), invoice.payment), (Some("today"), Some(Payment::Card)));
    let doubted = parse::<Invoice>(&reply.replace("Card", "Cash"), Finish::Stop).unwrap();
    assert_eq!(doubted.sure().unwrap_err().code(), "doubted");
}

#[test]
fn an_invalid_value_is_an_issue_and_not_a_doubt() {
    let failure = parse::<Line>(r#"{"amount": 0}"#, Finish::Stop).unwrap_err();
    assert_eq!(failure.code(), "mismatch");
}

#[test]
fn a_doubt_about_a_key_of_a_map_is_kept() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, LlmOutput)]
    #[llm(doubt = |sku: &Sku| sku.0.starts_with('X').then(|| Doubt::new("", "withdrawn")))]
    struct Sku(String);

    type Stock = std::collections::BTreeMap<Sku, u32>;
    for reply in
        [r#"{"A1": 2, "X9": 3}"#, r#"[{"key": "A1", "value": 2}, {"key": "X9", "value": 3}]"#]
    {
        assert_eq!(doubts::<Stock>(reply), ["X9: withdrawn"], "{reply}");
    }
}
