//! A derived type that takes the allowed values of a field at run time.

use llm_extract::{Dialect, Finish, LlmOutput, OutputType, Parser};

use crate::targets::{Label, Ticket};

#[derive(Debug, PartialEq, LlmOutput)]
struct Expenses {
    category: String,
    lines: Vec<Line>,
    earlier: Option<Box<Expenses>>,
}

#[derive(Debug, PartialEq, LlmOutput)]
struct Line {
    category: Option<String>,
    cents: u32,
}

fn expenses() -> OutputType<Expenses> {
    OutputType::derived().allowed_values("lines[].category", ["Office supplies", "Travel"]).unwrap()
}

#[test]
fn the_values_are_in_the_schema_and_the_instructions_of_that_field_alone() {
    let schema = serde_json::to_value(expenses().schema(Dialect::OpenAi).unwrap()).unwrap();
    let category = &schema["properties"]["lines"]["items"]["properties"]["category"];
    assert_eq!(category["anyOf"][0]["enum"], serde_json::json!(["Office supplies", "Travel"]));
    assert_eq!(schema.to_string().matches("Travel").count(), 1);
    assert!(expenses().instructions().contains(r#""Office supplies" | "Travel" | null"#));
}

#[test]
fn they_are_matched_as_labels_are() {
    let reply =
        "{category: 'travel', lines: [{Category: 'office_supplies', cents: '5'}, {cents: 1}]}";
    let parsed = Parser::new().parse_as(&expenses(), reply, Finish::Stop).unwrap();
    let categories: Vec<_> = parsed.value.lines.iter().map(|it| it.category.as_deref()).collect();
    assert_eq!(
        (parsed.value.category.as_str(), categories),
        ("travel", vec![Some("Office supplies"), None])
    );
    let spellings = parsed.repairs.iter().filter(|it| it.kind.code() == "spelling");
    let spellings: Vec<_> = spellings.map(|it| &reply[it.span.clone()]).collect();
    assert_eq!(spellings, ["Category", "'office_supplies'"]);
    let reply = r#"{"category": "", "lines": [{"category": "travel", "cents": 1}]}"#;
    assert!(Parser::new().parse_strict_as(&expenses(), reply).is_err());
}

#[test]
fn another_value_is_an_issue_that_lists_them() {
    let reply =
        "{category: '', lines: [{category: 'Travels', cents: -1}, {category: '', cents: 1}]}";
    let failure = Parser::new().parse_as(&expenses(), reply, Finish::Stop).unwrap_err();
    let paths: Vec<_> = failure.issues().iter().map(|issue| issue.path.as_str()).collect();
    assert_eq!(paths, ["lines[0].cents", "lines[0].category", "lines[1].category"]);
    assert_eq!(&reply[failure.issues()[1].span.clone()], "'Travels'");
    let words = r#"one of "Office supplies", "Travel", found "Travels" (did you mean "Travel"?)"#;
    assert!(failure.repair_prompt().unwrap().contains(words), "{failure}");
}

#[test]
fn a_whole_string_becomes_a_label() {
    let ty = OutputType::<String>::derived().allowed_values("", ["Rent", "Travel"]).unwrap();
    let parse = |reply| Parser::new().parse_as(&ty, reply, Finish::Stop).map(|it| it.value).ok();
    assert_eq!((parse("travel"), parse("\"Food\"")), (Some("Travel".to_owned()), None));
}

#[test]
fn an_enum_can_be_held_to_some_of_its_labels() {
    let ty = OutputType::<Ticket>::derived().allowed_values("label", ["billing", "other"]).unwrap();
    let parse = |label| {
        let reply = format!("{{label: '{label}', confidence: 1}}");
        Parser::new().parse_as(&ty, &reply, Finish::Stop).map(|it| it.value.label).ok()
    };
    assert_eq!((parse("Billing"), parse("account")), (Some(Label::Billing), None));
}

#[test]
fn a_wrong_path_or_list_is_an_error() {
    for (path, values, words) in [
        ("lable", &["billing"][..], "`Ticket.lable` is no field"),
        ("confidence", &["1"], "`Ticket.confidence` is no field that holds a string or an integer"),
        ("label", &["sales"], "cannot hold \"sales\""),
        ("summary", &[], "no allowed value"),
    ] {
        let error = OutputType::<Ticket>::derived().allowed_values(path, values.iter().copied());
        assert!(error.unwrap_err().to_string().contains(words), "{words}");
    }
}

#[test]
fn ids_and_labels_can_have_descriptions() {
    let ids = [(7, "Travel and hotels"), (12, "Meals")];
    let ty = OutputType::<Line>::derived().allowed_values("cents", ids).unwrap();
    let ty = ty.allowed_values("category", [("A", "Approved")]).unwrap();
    for shown in [ty.instructions(), ty.schema(Dialect::OpenAi).unwrap().to_string()] {
        assert!(shown.contains("7: Travel and hotels") && shown.contains(": Approved"), "{shown}");
    }
    let parse = |id| Parser::new().parse_as(&ty, &format!("{{\"cents\": {id}}}"), Finish::Stop);
    assert_eq!((parse("7").unwrap().value.cents, parse("\"12\"").unwrap().value.cents), (7, 12));
    let issue = parse("8").unwrap_err().issues()[0].to_string();
    assert_eq!(issue, "cents: expected one of 7, 12, found 8");
    for (path, id) in [("cents", -1), ("category", 1)] {
        let error = OutputType::<Line>::derived().allowed_values(path, [id]).unwrap_err();
        assert!(error.to_string().contains(&format!("cannot hold {id}")), "{error}");
    }
}

#[test]
fn among_hundreds_of_labels_a_typo_is_told_the_nearest() {
    let labels = (0..300).map(|number| format!("Office supplies, group {number}"));
    let labels = labels.chain(["Veterinary services".to_owned()]);
    let ty = OutputType::<Line>::derived().allowed_values("category", labels).unwrap();
    let reply = r#"{"category": "Vetrinary services", "cents": 1}"#;
    let prompt =
        Parser::new().parse_as(&ty, reply, Finish::Stop).unwrap_err().repair_prompt().unwrap();
    assert!(
        prompt.contains(r#"one of the 301 labels, such as "Veterinary services", "#),
        "{prompt}"
    );
    assert!(prompt.contains(r#"found "Vetrinary services""#), "{prompt}");
}
