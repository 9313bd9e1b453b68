//! A locale settles what the document does not.

use llm_extract_text::grounding::Locale;

use crate::cases::outcome;

#[test]
fn the_other_reading_is_refused() {
    for (tag, kind, text, right, wrong) in [
        ("en-GB", "date", "03/04/2024", "2024-04-03", "2024-03-04"),
        ("en-US", "date", "03/04/2024", "2024-03-04", "2024-04-03"),
        ("en_us.UTF-8", "date", "03/04/24", "2024-03-04", "2003-04-24"),
        ("de-AT", "date", "03.04.2024", "2024-04-03", "2024-03-04"),
        ("en-HK", "date", "03/04/2024", "2024-04-03", "2024-03-04"),
        ("ja", "date", "24/03/15", "2024-03-15", "2015-03-24"),
        ("zh-Hans-CN", "date", "24/03/05", "2024-03-05", "2005-03-24"),
        ("en-GB", "date", "Statement of 1 May 2024\n03/04 Rent", "2024-04-03", "2024-03-04"),
        ("en-GB", "local", "03/04/2024 10:15", "2024-04-03T10:15:00", "2024-03-04T10:15:00"),
        ("en-GB", "number", "1.250", "1.25", "1250"),
        ("en-GB", "number", "1,250", "1250", "1.25"),
        ("de", "number", "1.250", "1250", "1.25"),
        ("en-DE", "number", "1,250", "1.25", "1250"),
        ("es-MX", "number", "1,250", "1250", "1.25"),
        ("pt-BR", "number", "R$ 5,899", "5.899", "5899"),
        ("en-US", "number", "$5 mil", "5000000", "5000"),
        ("es-MX", "number", "$5 mil", "5000", "5000000"),
        ("en-PH", "number", "5 mil pesos", "5000000", "5000"),
        ("de", "number", "1 Billion Euro", "1e12", "1e9"),
        ("fr-FR", "number", "1,5 billion", "1.5e12", "1.5e9"),
        ("en-IE", "number", "1 Billion Euro", "1e9", "1e12"),
        // One bare number, which may be a time, is too little to outweigh the locale.
        ("de-DE", "number", "1.250 ab 12.50", "1250", "1.25"),
        // The document comes first.
        ("en-GB", "date", "03/04/2024, due 03/20/2024", "2024-03-04", "2024-04-03"),
        ("en-GB", "date", "03/04/2024 (March 4, 2024)", "2024-03-04", "2024-04-03"),
        ("en-GB", "date", "1 May 2024\n07/14 Rent", "2024-07-14", "2024-07-04"),
        ("en-GB", "number", "1.250 Stück, 3,20 €", "1250", "1.25"),
        ("de-DE", "number", "$1,250", "1250", "1.25"),
        ("de-DE", "number", "USD 7 billion", "7e9", "7e12"),
        ("en-US", "number", "El precio es de $5 mil", "5000", "5000000"),
    ] {
        let outcome = |value| outcome(tag.parse().unwrap(), kind, text, value).0;
        assert_eq!((outcome(right), outcome(wrong)), ("found", "refused"), "{tag}: {text}");
    }
}

#[test]
fn a_country_that_writes_both_orders_settles_neither() {
    for value in ["2024-03-04", "2024-04-03"] {
        assert_eq!(outcome("en-CA".parse().unwrap(), "date", "03/04/2024", value).0, "doubt");
    }
}

#[test]
fn a_bad_tag_says_what_is_wrong() {
    for (tag, reason) in [
        ("en", "needs a region"),
        ("en-UK", "names no known region"),
        ("british", "names no known language"),
        ("", "names no known language"),
        ("dd-mm-yyyy", "is not a language tag"),
    ] {
        let message = tag.parse::<Locale>().unwrap_err().to_string();
        assert!(message.contains(reason) && message.contains("en-GB"), "{message}");
    }
}
