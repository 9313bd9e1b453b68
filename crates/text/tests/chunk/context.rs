//! What a chunk is shown of the text around it.

use llm_extract_text::chunk::{LastItem, Units};

fn rows(template: &str, count: usize) -> String {
    (0..count).map(|n| template.replace('#', &(1_000 + n).to_string()) + "\n").collect()
}

/// What a chunk that starts at the text's last unit is shown before it.
fn before_the_end(text: &str, last: &[LastItem]) -> Vec<String> {
    let units = Units::from_text(text);
    let passages = units.before(&(units.len() - 1..units.len()), last);
    passages.iter().map(|passage| units.passage(passage).to_owned()).collect()
}

#[test]
fn the_latest_line_of_each_kind_is_shown_and_the_one_that_it_replaced_is_not() {
    for (old, new, row) in [
        ("Account number: 1111", "Account number: 2222", "2024-01-05  ALDI  #.50"),
        ("Item,Debit,Credit", "Item,Credit,Debit", "P-#,3.50,4.50"),
        ("2024-01-05,ALDI,3.50", "2024-01-06,BOOTS,4.50", ",ARGOS,#.50"),
        ("Ann\t3.50\t1", "Bob\t4.50\t2", "\"\t#.50\t3"),
        ("[Room 12]", "[Room 14]", "chair # is red"),
    ] {
        let rows = rows(row, 200);
        let shown = before_the_end(&format!("{rows}{old}\n{rows}{new}\n{rows}"), &[]).concat();
        assert!(shown.contains(new) && !shown.contains(old) && shown.len() < 600, "{shown}");
    }
}

#[test]
fn a_header_outlasts_any_number_of_pages() {
    let page = |n| format!("{}Page {n}\n\n", rows("P-#  3.50  4.50", 30));
    let text = format!(
        "{}\nItem  Credit  Debit\n{}",
        rows("It is day #.", 60),
        (1..40).map(page).collect::<String>()
    );
    assert!(before_the_end(&text, &[]).concat().contains("Item  Credit  Debit"));
}

#[test]
fn the_last_item_is_shown_with_the_lines_of_its_values_and_all_that_follows_it() {
    let text = rows("entry #", 1_000);
    let span = |word: &str| text.find(word).map(|at| at..at + word.len()).unwrap();
    let last = |start| {
        [LastItem { start: Some(span(start).start), values: vec![span("1200"), span(start)] }]
    };

    let shown = before_the_end(&text, &last("1900"));
    assert_eq!(shown, ["entry 1200", &text[span("entry 1900").start..span("1998").end]]);

    // A long stretch loses its middle.
    let shown = before_the_end(&text, &last("1300"));
    assert!(shown[1].starts_with("entry 1300") && shown[2].ends_with("entry 1998"));
    assert!(shown.concat().len() < 4_000);
}

#[test]
fn a_footer_after_the_cut_does_not_hide_the_rest_of_a_record() {
    let records = rows("2024-01-05  ALDI  #.50\nRef R#", 30);
    let footer = "These are the terms of the bank, which are long. ".repeat(15);
    let text = format!("{records}2024-01-06  BOOTS  7.50\n\n{footer}\n\nRef R77\n{records}");
    let units = Units::from_text(&text);
    let cut = units.unit_at(text.find("These").unwrap());
    assert!(units.passage(&units.after(&(0..cut))).contains("Ref R77"));
}
