//! `run --long --best-passages`.

use serde_json::json;

use crate::support::Desk;

#[test]
fn only_the_best_passages_are_sent_and_the_line_says_what_was_left_out() {
    let desk = Desk::with_model(|_, document| {
        let clause = document.find("The monthly rent is 950").map(|_| 950);
        Some(json!({"rent": clause, "bytes_seen": document.len()}))
    });
    let schema = json!({"type": "object", "required": ["rent", "bytes_seen"], "properties": {
        "rent": {"type": "integer", "description": "The monthly rent", "x-grounded": true},
        "bytes_seen": {"type": "integer"}}});
    let schedule = "Deliveries go to gate four before noon.\n\n".repeat(300);
    let lease = [&schedule, "The monthly rent is 950 euros.\n\n", &schedule].join("\u{c}");
    desk.write("s", schema.to_string()).write("lease.txt", &lease);

    let ran = desk.run("run --schema s --model llamacpp/m --long --best-passages 1 lease.txt");
    assert_eq!((ran.status, desk.requests()), (0, 1), "{}", ran.err);
    let (line, at) = (&ran.lines()[0], lease.find("950").unwrap());
    assert_eq!(line["value"]["rent"], 950);
    assert!(line["value"]["bytes_seen"].as_u64().unwrap() < 2_500, "{line}");
    assert_eq!([&line["spans"]["rent"], &line["pages"]["rent"]], [&json!([at, at + 3]), &json!(2)]);
    assert_eq!(line["doubts"][0]["code"], "not_read");

    for flags in ["--best-passages 1", "--long --best-passages 0"] {
        let ran = desk.run(&format!("run --schema s --model llamacpp/m {flags} lease.txt"));
        assert_eq!((ran.status, desk.requests()), (2, 1), "{flags}: {}", ran.err);
    }
}
