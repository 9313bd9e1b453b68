//! Office and OpenDocument files.

use llm_extract_files::{Cells, File, Options, sheets};

use crate::support::{lines, sample, sample_path};

fn assert_has(name: &str, expected: &[&str]) {
    let found = lines(sample(name).text());
    for line in expected {
        assert!(found.iter().any(|it| it == line), "{name} lacks {line:?}: {found:#?}");
    }
}

#[test]
fn a_letter_has_its_headings_lists_tables_pictures_and_margins() {
    let expected = [
        "Acme header",
        "# Terms",
        "Revenue 4,250^1 ~~old~~",
        "1. One",
        "2. Two",
        "- Dot",
        "| Item | Out | In |",
        "| Rent | 250.00 | |",
        "| Pay | | 250.00 |",
        "Paid 4,250.00 EUR",
        "IBAN DE11",
    ];
    for name in ["letter.docx", "letter.odt"] {
        assert_eq!(lines(sample(name).text()), expected, "{name}");
    }
}

#[test]
fn each_slide_is_a_page() {
    let file = sample("deck.pptx");
    let slide = |index: usize| lines(&file.text()[file.pages()[index].span()]);
    assert_eq!(slide(0), ["## Title 1", "- First", "- Second", "Notes: Say this"]);
    assert!(slide(1).contains(&"| Pay | | 250.00 |".to_owned()));
}

#[test]
fn dates_and_numbers_are_as_they_are_shown() {
    for name in ["book.xlsx", "book.xls", "book.ods"] {
        let sheets = sheets(sample_path(name), Cells::Shown).unwrap();
        assert_eq!(sheets.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["Orders", "Empty"]);
        let cell = |label: &str| &*sheets[0].rows.iter().find(|row| row[0] == label).unwrap()[1];
        for (label, shown) in [
            ("date", "05/03/2024"),
            ("long", "5 March 2024"),
            ("time", "14:30"),
            ("span", "36:00"),
            ("money", "(1,234.50)"),
            ("acct", "$1,234.50"),
            ("pct", "7.5%"),
            ("zip", "02134"),
            ("id", "123456789012345"),
            ("sum", "0.3"),
            ("half", "2.68"),
            // Its format shows the sign only as a colour.
            ("neg", "-5.50"),
        ] {
            assert_eq!(cell(label).trim(), shown, "{name}");
        }
        assert!(lines(sample(name).text()).contains(&"| zip | 02134 | |".to_owned()));
    }
}

#[test]
fn stored_values_have_every_digit_and_iso_dates() {
    for name in ["book.xlsx", "book.xls", "book.ods"] {
        let sheets = sheets(sample_path(name), Cells::Stored).unwrap();
        let cell = |label: &str| &*sheets[0].rows.iter().find(|row| row[0] == label).unwrap()[1];
        let cells = ["date", "long", "time", "money", "pct", "zip", "half", "neg"].map(cell);
        let stored =
            ["2024-03-05", "2024-03-05", "14:30", "-1234.5", "0.075", "02134", "2.675", "-5.5"];
        assert_eq!(cells, stored, "{name}");
    }
}

#[test]
fn a_date_in_the_readers_own_format_is_unambiguous_and_a_formula_is_never_blank() {
    let text = lines(sample("book.xlsx").text());
    assert!(text.contains(&"| default | 2024-03-05 | two lines |".to_owned()));
    assert!(text.contains(&"| formula | =1+2 | |".to_owned()));
}

#[test]
fn a_contract_has_its_current_text_its_form_values_and_its_merged_cells() {
    let expected = [
        "The fee is 7,500 euros.",
        "☒ Smoker ☐ Diabetic",
        "Plan: Silver Client: Halden Works",
        "Box total 431.20",
        "| Region | 2023 | 2023 | 2023 |",
        "| North | 11 | 21 | 31 |",
        "| | | Sum | 61 |",
    ];
    assert_has("contract.docx", &expected);
    assert_has("contract.docx", &["Formula: 1/12"]);
    assert_has("contract.odt", &expected);
    assert_has("contract.odt", &["☒ Insured ☐ Fragile; tolerance ±5; dose 10 μg"]);
}

#[test]
fn an_old_word_file_is_read_unless_its_deleted_text_would_be() {
    assert_has("plain.doc", &["- alpha", "| A2 | | -5.00 |"]);
    assert!(!sample("plain.doc").text().contains("5,000"));
    let message = File::open(sample_path("contract.doc"), &Options::new()).unwrap_err().to_string();
    assert!(message.contains("deleted") && message.contains(".docx"), "{message}");
}

#[test]
fn a_slide_is_read_from_the_top_with_its_charts_data() {
    let text = lines(sample("deck.odp").text());
    assert_eq!(
        text[..7],
        ["Basic", "Pro", "$19", "$49", "## Plan", "3. First step", "4. Second step"]
    );
    assert_has("deck.odp", &["Notes: Mention discount", "West 21.4", "(hidden)"]);
}

#[test]
fn a_sheet_has_its_merged_labels_comments_and_struck_text() {
    let expected = [
        "| | First half | First half | First half |",
        "| Washers | 80 | | |",
        "Comment on [Bolts, 1]: Back-ordered",
        "Prices valid until June",
        "struck ~~cancelled order~~",
        "thousands 1,235k",
    ];
    assert_has("quote.ods", &expected);
    assert_has("quote.xlsx", &expected);
    assert_has("quote.xlsx", &["rich ~~100~~ 120", "Quote Q-991"]);
}

#[test]
fn a_formula_that_was_never_worked_out_is_not_read_as_zero() {
    assert_has("uncalculated.xlsx", &["due 2024-03-05", "sum =SUM(5,6)"]);
}
