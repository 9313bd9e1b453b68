//! Office and OpenDocument files.

use llm_extract_files::sheets;

use crate::support::{lines, sample, sample_path};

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
        let sheets = sheets(sample_path(name)).unwrap();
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
fn a_date_in_the_readers_own_format_is_unambiguous_and_a_formula_is_never_blank() {
    let text = lines(sample("book.xlsx").text());
    assert!(text.contains(&"| default | 2024-03-05 | two lines |".to_owned()));
    assert!(text.contains(&"| formula | =1+2 | |".to_owned()));
}
