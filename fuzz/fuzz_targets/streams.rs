//! The stream parser against `parse`, wherever the reply is cut.

#![no_main]

mod types;

use std::fmt::Debug;

use llm_extract::{Dialect, Finish, LlmOutput, Parser};
use serde_json::Value;
use types::{Label, Record};

fn streamed<T: LlmOutput + Debug>(parser: &Parser, text: &str) {
    let (mut stream, mut rest) = (parser.stream::<T>(), text);
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.ceil_char_boundary(1 + text.len() % 13));
        stream.push(piece);
        rest = later;
    }
    serde_json::to_string(&stream.partial()).ok();
    let whole = parser.parse::<T>(text, Finish::Stop);
    assert_eq!(format!("{:?}", stream.finish(Finish::Stop)), format!("{whole:?}"));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let parser = Parser::new();
    streamed::<Value>(&parser, text);
    streamed::<Record>(&parser, text);
    streamed::<Vec<Record>>(&parser.clone().dialect(Dialect::OpenAi), text);
    streamed::<Label>(&parser, text);
});
