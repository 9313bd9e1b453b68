//! The invoice example's rules, and how it reads a file.

#[path = "../../examples/invoice/document.rs"]
mod document;
#[path = "../../examples/invoice/doubts.rs"]
mod doubts;
#[path = "../../examples/invoice/invoice.rs"]
mod invoice;

use invoice::Invoice;
use llm_extract::{Finish, Parser};

#[test]
fn a_file_gives_the_same_text_however_it_was_saved_or_names_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("invoice.txt");
    assert!(document::read(&file).unwrap_err().contains("cannot be read"));
    for (bytes, expected) in [
        (&b"a\nb\n"[..], Ok("a\nb")),
        (b"\xef\xbb\xbf\r\na\r\nb\r\n\r\n", Ok("a\nb")),
        (b"a      1 kg\n\n   b", Ok("a  1 kg\nb")),
        (b"No:    Day\n7      1.5.24", Ok("No: 7\nDay: 1.5.24")),
        (b"No  Sum\n1  5\n2  6", Ok("No  Sum\n1  5\n2  6")),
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

/// The fields in doubt, or the failure's code, once the worked example's text and answer are edited.
fn outcome(text: (&str, &str), answer: (&str, &str)) -> String {
    let (document, invoice) = invoice::worked_example();
    let document = document::compact(&document.replace(text.0, text.1));
    let reply = serde_json::to_string(&invoice).unwrap().replace(answer.0, answer.1);
    match Parser::new().keep_doubts(true).source(&*document).parse::<Invoice>(&reply, Finish::Stop)
    {
        Ok(parsed) => {
            let all = parsed.doubts.iter().map(ToString::to_string);
            let all = all.chain(doubts::of(&parsed.value, &document, &parsed.grounding));
            all.map(|it| it.split(':').next().unwrap().to_owned()).collect::<Vec<_>>().join("; ")
        }
        Err(failure) => failure.code().to_owned(),
    }
}

#[test]
fn a_misread_field_is_a_doubt_and_costs_no_other_field() {
    for (answer, expected) in [
        (("", ""), ""),
        (("AP-77", "AP-78"), "number"),
        (("AP-77", "C-5120"), "number"),
        (("2024-06-03", "2024-06-17"), "date"),
        (("2024-06-03", "2024-03-06"), "date"),
        (("48.00", "49.00"), "total; lines, total"),
        (("\"amount\":\"24.00\"", "\"amount\":\"8.00\""), "lines[0]; lines, total"),
        (("48.00", "40.00"), "total"),
        (("\"quantity\":\"3\"", "\"quantity\":\"2\""), "lines[0]"),
        (("GBP", "USD"), "currency"),
        (("GBP", "XYZ"), "mismatch"),
        (("48.00", "-48.00"), "rejected"),
    ] {
        assert_eq!(outcome(("", ""), answer), expected, "{answer:?}");
    }
}

#[test]
fn prices_with_tax_discounts_and_any_currency_raise_no_doubt() {
    for (text, answer) in [
        (("£ 48,00", "£ 40,00"), ("48.00", "40.00")),
        (("VAT 20%  8,00", "VAT 20%  5,00\nVAT 5%  3,00"), ("", "")),
        (("VAT 20%  8,00", "Discount 1,00\nVAT  9,00"), ("null,\"tax\":\"8.00\"", "1,\"tax\":9")),
        (("£", "PLN"), ("GBP", "PLN")),
        (("£", "RM"), ("GBP", "MYR")),
    ] {
        assert_eq!(outcome(text, answer), "", "{text:?}");
    }
    assert_eq!(outcome(("£", "CAD $"), ("GBP", "USD")), "currency");
}
