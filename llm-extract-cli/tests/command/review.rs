//! `review`.

use serde_json::json;

use crate::support::Desk;

#[test]
fn failures_and_doubts_come_first_and_nothing_is_left_out() {
    let desk = Desk::new();
    desk.write_lines(
        "r",
        json!([
            {"id": "clear", "value": 1},
            {"id": "doubted", "value": 1, "doubts": [{"path": "", "code": "changed"}]},
            {"id": "failed", "error": {"code": "syntax"}},
            {"id": "lost", "value": 1},
        ]),
    );
    desk.write("clear", "a").write("doubted", "a").write("failed", "a").write("new", "a");
    let page = desk.run("review r clear doubted failed new").out;
    let ids: Vec<_> = page.split("<bdi>").skip(1).map(|it| it.split('<').next().unwrap()).collect();
    assert_eq!(ids, ["failed", "new", "doubted", "clear", "lost"]);
    assert!(page.contains("no input has this id") && page.contains("no line for it"), "{page}");
}

#[test]
fn spans_may_overlap_and_markup_stays_text() {
    let desk = Desk::new();
    let result = |end| json!([{"id": "<i>", "value": {"<a>": "<script>", "b": "é"}, "spans": {"<a>": [2, 13], "b": [11, end]}}]);
    desk.write_lines("t.jsonl", json!([{"id": "<i>", "text": "a <script> é</pre>"}]));
    let page = desk.write_lines("r", result(13)).run("review r t.jsonl").out;
    assert!(page.contains(r#"<mark class="s0 ">&lt;script&gt; </mark>"#), "{page}");
    assert!(page.contains(r#"<mark class="s0 s1 ">é</mark>&lt;/pre&gt;"#), "{page}");
    assert!(["<script", "<i>", "<a>", "://"].iter().all(|it| !page.contains(it)), "{page}");

    for end in [12, 99, 3] {
        let page = desk.write_lines("r", result(end)).run("review r t.jsonl").out;
        assert!(page.contains("do not fit this text") && !page.contains("<mark"), "{page}");
    }
}
