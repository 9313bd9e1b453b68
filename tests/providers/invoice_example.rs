//! The invoice example's rules, and how it reads a file.

#[path = "../../examples/invoice/document.rs"]
mod document;
#[path = "../../examples/invoice/invoice.rs"]
mod invoice;

use invoice::{Currency, Invoice};
use llm_extract::{Finish, Parser};

#[test]
fn a_file_gives_the_same_text_however_it_was_saved_or_names_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("invoice.txt");
    assert!(document::read(&file).unwrap_err().contains("cannot be read"));
    for (bytes, expected) in [
        (&b"a\nb\n"[..], Ok("a\nb")),
        (b"\xef\xbb\xbf\r\na\r\nb\r\n\r\n", Ok("a\nb")),
        (b"", Err("is empty")),
        (b"\xef\xbb\xbf \r\n", Err("is empty")),
        (b"\xa35.00", Err("not UTF-8")),
    ] {
        std::fs::write(&file, bytes).unwrap();
        match (document::read(&file), expected) {
            (Err(message), Err(words)) => assert!(message.contains(words), "{message}"),
            (found, expected) => assert_eq!(found.as_deref().ok(), expected.ok()),
        }
    }
}

#[test]
fn an_invented_amount_is_a_misreading_and_a_wrong_sum_is_a_rejection() {
    let (document, answer) = invoice::worked_example();
    let answer = serde_json::to_string(&answer).unwrap();
    for (from, to, code) in [
        ("", "", None),
        ("AP-77", "AP-78", Some("mismatch")),
        ("48.00", "49.00", Some("mismatch")),
        ("48.00", "40.00", Some("rejected")),
        ("\"quantity\":3", "\"quantity\":2", Some("rejected")),
    ] {
        let reply = answer.replace(from, to);
        let result = Parser::new().source(document).parse::<Invoice>(&reply, Finish::Stop);
        assert_eq!(result.err().map(|failure| failure.code()), code, "{reply}");
    }
}

#[test]
fn a_currency_is_refused_only_when_the_document_shows_another() {
    for (currency, document, agrees) in [
        (Currency::Usd, "Total $5", true),
        (Currency::Usd, "Total 5", true),
        (Currency::Usd, "Europa Ltd, total 5", true),
        (Currency::Eur, "Total 5EUR, or about $6", true),
        (Currency::Usd, "Total 5 €", false),
        (Currency::Eur, "Total GBP 5", false),
    ] {
        assert_eq!(currency.agrees_with(document).is_ok(), agrees, "{document}");
    }
}
