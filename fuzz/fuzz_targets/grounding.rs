//! Grounding: every span lies in the document, and a value has a span or a doubt.
//!
//! An input is a text to look for, a figure to look for, and the document, with line breaks between.

#![no_main]
#![expect(dead_code, reason = "only the spans are read")]

use llm_extract::{Finish, LlmOutput, Parser};
use serde_json::json;

#[derive(LlmOutput)]
struct Facts {
    #[llm(grounded(soft))]
    texts: Vec<String>,
    #[llm(grounded(soft))]
    amount: Option<rust_decimal::Decimal>,
    #[llm(grounded(soft))]
    day: chrono::NaiveDate,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(input) = str::from_utf8(bytes) else { return };
    let mut parts = input.splitn(3, '\n');
    let (Some(text), Some(figure), Some(document)) = (parts.next(), parts.next(), parts.next())
    else {
        return;
    };
    let amount = figure.parse::<rust_decimal::Decimal>().ok().map(|amount| amount.to_string());
    let reply = json!({"texts": [text, text], "amount": amount, "day": "2024-03-05"}).to_string();
    let parser = Parser::new().source(document).keep_doubts(true);
    for parser in [parser.clone(), parser.locale("de-DE")] {
        let Ok(parsed) = parser.parse::<Facts>(&reply, Finish::Stop) else { continue };
        for (path, span) in parsed.grounding.iter() {
            assert!(document.get(span).is_some_and(|found| !found.is_empty()), "{path}");
        }
        let is_doubted = parsed.doubts.iter().any(|doubt| doubt.path() == "day");
        assert!(parsed.grounding.span("day").is_some() || is_doubted);
    }
});
