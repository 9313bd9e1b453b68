//! Pages, and text that runs from one to the next.

use llm_extract_text::grounding::{Locale, Pages};

use crate::cases::outcome;

#[test]
fn a_form_feed_is_the_last_byte_of_its_page() {
    let pages = Pages::new("a\x0c\x0cb\x0c");
    assert_eq!([0, 1, 2, 3, 4].map(|offset| pages.at(offset)), [1, 1, 2, 3, 3]);
}

fn across(between: &str, quote: &str) -> &'static str {
    let text = format!(
        "Acme / Birch: terms of supply\n\n1. Term.\nIt starts in May.\nThis Agreement shall\n{between}\
         renew each year.\nFees are due monthly.\nTax is extra.\n\nDraft of 3 May, not signed. 2\n\x0c"
    );
    outcome(Locale::default(), "quote", &text, quote).0
}

#[test]
fn a_quote_may_cross_a_footer_and_a_header() {
    for between in [
        "\x0c",
        "\n12\n\n\x0c",
        "- 12 -\n\x0c",
        "Page 1 of 2\n\x0cMaster Services Agreement\n",
        "\nPage 1 of 2\n\n",
        "Draft of 3 May, not signed. 1\n\x0cAcme / Birch: terms of supply\n",
        "\nConfidential and not for release\n\x0c",
        "iv\n\x0cCONFIDENTIAL\n\n",
    ] {
        assert_eq!(
            across(between, "This Agreement shall renew each year."),
            "found",
            "{between:?}"
        );
    }
}

#[test]
fn a_quote_may_skip_no_word_at_the_edge_of_a_page() {
    for between in ["not\n12\n\x0c", "12\n\x0cnot\n", "NOT\n\x0c", "\x0cin no event\n\n", "Never\n"]
    {
        let quote = "This Agreement shall renew each year.";
        assert_eq!(across(between, quote), "refused", "{between:?}");
        let words: String = between.chars().filter(|c| !c.is_ascii_digit()).collect();
        let whole = format!("This Agreement shall {} renew each year.", words.trim());
        assert_eq!(across(between, &whole), "found", "{between:?}");
    }
}
