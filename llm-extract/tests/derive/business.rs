//! `#[llm(rule = f)]` runs only on a whole, valid value, and never reaches the model.

use llm_extract::{Dialect, Finish, LlmOutput, Rejection, instructions, parse, schema};

fn affordable(line: &Line) -> Result<(), Rejection> {
    assert!(line.count > 0, "a rule saw an invalid value");
    if line.count > 9 { Err(Rejection::new("too_many", "over the secret limit")) } else { Ok(()) }
}

#[derive(Debug, PartialEq, LlmOutput)]
#[llm(rule = affordable)]
struct Line {
    #[validate(range(min = 1))]
    count: u8,
}

#[derive(Debug, PartialEq, LlmOutput)]
#[serde(from = "Line")]
struct Count(u8);

impl From<Line> for Count {
    fn from(line: Line) -> Self {
        Self(line.count)
    }
}

#[derive(Debug, PartialEq, LlmOutput)]
#[llm(rule = |order| if order.lines.is_empty() { Err(Rejection::new("empty", "no lines")) } else { Ok(()) })]
struct Order {
    lines: Vec<Option<Line>>,
    count: Option<Count>,
}

#[test]
fn nested_rules_reject_and_hand_the_value_back() {
    let cases = [
        (r#"{"lines": []}"#, "empty"),
        (r#"{"lines": [null, {"count": 10}]}"#, "too_many"),
        (r#"{"lines": [null], "count": {"count": 10}}"#, "too_many"),
    ];
    for (text, code) in cases {
        let failure = parse::<Order>(text, Finish::Stop).unwrap_err();
        assert_eq!((failure.code(), failure.rejection().unwrap().code()), ("rejected", code));
        assert_eq!(failure.repair_prompt(), None);
        assert!(failure.into_rejected::<Order>().is_some());
    }
}

#[test]
fn a_misreading_comes_before_any_rule() {
    for text in
        [r#"{"lines": [{"count": 10}, {"count": 0}]}"#, r#"{"lines": [], "count": {"count": 0}}"#]
    {
        assert_eq!(parse::<Order>(text, Finish::Stop).unwrap_err().code(), "mismatch");
    }
    let shown =
        instructions::<Order>() + &schema::<Order>(Dialect::JsonSchema).unwrap().to_string();
    assert!(!shown.contains("affordable") && !shown.contains("secret"));
}
