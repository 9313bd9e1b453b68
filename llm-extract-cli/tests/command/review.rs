//! The data that `review` puts in its page. The page's behaviour is tested in `tests/page`.

use serde_json::{Value, json};

use crate::support::{Desk, Ran};

/// The chosen keys of each document in the page.
fn items(ran: &Ran, keys: &[&str]) -> Value {
    let (_, data) = ran.out.split_once(r#"type="application/json">"#).expect(&ran.err);
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let items = data["items"].as_array().unwrap().iter();
    items.map(|item| keys.iter().map(|key| item[key].clone()).collect::<Value>()).collect()
}

#[test]
fn the_least_sure_come_first_and_nothing_is_left_out() {
    let desk = Desk::new();
    desk.write_lines(
        "r",
        json!([
            {"id": "clear", "value": 1},
            {"id": "./lower", "value": 1, "confidence": {"": 0.5}},
            {"id": "doubted", "value": 1, "doubts": [{"path": "", "code": "changed"}]},
            {"id": "failed", "error": {"code": "syntax"}},
            {"id": "lost", "value": 1},
        ]),
    );
    for name in ["clear", "lower", "doubted", "failed", "new"] {
        desk.write(name, "a");
    }
    let ran = desk.run("review r clear lower doubted failed new");
    let expected = json!([
        ["failed", "failed"],
        ["doubted", "doubted"],
        ["./lower", "clear"],
        ["clear", "clear"],
        ["lost", "failed"],
    ]);
    assert_eq!(items(&ran, &["id", "state"]), expected);
    assert!(ran.out.contains("The input new has no result"));
    assert!(
        ran.err.contains("lost: The document is not shown: no input has this id"),
        "{}",
        ran.err
    );
}

#[test]
fn a_span_that_does_not_fit_means_that_the_text_has_changed() {
    let desk = Desk::new();
    let result = |end| json!([{"id": "t", "value": {"b": "é"}, "spans": {"b": [5, end]}}]);
    let review =
        |end| items(&desk.write_lines("r", result(end)).run("review r t"), &["state", "draft"]);
    desk.write("t", "🧾 é");
    assert_eq!(
        review(7),
        json!([["clear", {"value": {"b": "é"}, "notes": {".b": {"span": [3, 4]}}}]])
    );
    for end in [6, 99, 3] {
        assert_eq!(review(end), json!([["changed", {"value": {"b": "é"}, "notes": {".b": {}}}]]));
    }
}

#[cfg(unix)]
#[test]
fn the_page_is_readable_by_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.write_lines("r", json!([{"id": "t", "value": 1}])).write("t", "1");
    let page = std::fs::File::create(desk.path("page")).unwrap();
    page.set_permissions(std::fs::Permissions::from_mode(0o644)).unwrap();
    assert!(desk.command("review r t").stdout(page).status().unwrap().success());
    assert_eq!(desk.path("page").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_document_and_its_label_are_found_however_their_path_is_typed() {
    let desk = Desk::new();
    desk.write("t.csv", "text\n1").write_lines("r", json!([{"id": "./t.csv:2", "value": 1}]));
    let id = format!("{}:2", desk.path("t.csv").display());
    desk.write_lines("l", json!([{"id": id, "text": "1", "value": 2}]));
    let ran = desk.run("review --labels l r t.csv");
    assert_eq!(
        items(&ran, &["text", "state", "draft"]),
        json!([["1", "labelled", {"value": 2, "notes": {}}]])
    );
    assert!(!ran.out.contains(&id), "the label would be saved under both ids");

    let ran = desk.write("other", "1").run("review r other");
    assert!(ran.status == 2 && ran.err.contains("no input has the id of a result"), "{}", ran.err);
}

#[test]
fn a_list_is_known_by_its_draft_if_every_document_failed() {
    let desk = Desk::new();
    desk.write("s", desk.run("init n").out).write("a", "1");
    desk.write_lines("r", json!([{"id": "a", "error": {"code": "mismatch", "draft": [{"n": 1}]}}]));
    assert!(desk.run("review --schema s r a").out.contains(r#""isList":true"#));
}

#[test]
fn a_label_is_reopened_for_a_field_that_the_schema_has_gained() {
    let desk = Desk::new();
    desk.write("s", desk.run("init shop,city").out).write("a", "Kiwi, Oslo");
    desk.write_lines("r", json!([{"id": "a", "value": {"shop": "K", "city": "Oslo"}}]));
    desk.write_lines("l", json!([{"id": "a", "value": {"shop": "Kiwi"}}]));
    assert_eq!(
        items(&desk.run("review --schema s --labels l r a"), &["state", "draft"]),
        json!([["doubted", {"value": {"shop": "Kiwi", "city": "Oslo"}, "notes": {}}]])
    );
}
