//! A schema that is loaded at run time, beside `serde_json`'s `Value` and `jsonschema`'s check.

use std::hint::black_box;

use llm_extract::{Dialect, Finish, OutputType, Parser, schema};
use llm_extract_benches::*;
use serde_json::Value;

fn main() {
    let text = schema::<Invoice>(Dialect::JsonSchema).expect("a schema").to_string();
    let (ty, parser) = (OutputType::from_json(&text).expect("it loads"), Parser::new());
    let validator = jsonschema::validator_for(&serde_json::from_str(&text).expect("JSON"));
    let validator = validator.expect("it compiles");

    println!("| Reply | Time, over that of serde_json and jsonschema |\n|---|---|");
    for (label, bytes) in [("1 KB", 1_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
        let reply = clean(&invoice(bytes));
        let ours = || parser.parse_as(&ty, black_box(&reply), Finish::Stop).ok().map(|it| it.value);
        let peer = || {
            let value = serde_json::from_str::<Value>(black_box(&reply)).ok();
            value.filter(|value| validator.is_valid(value))
        };
        assert!(ours().is_some() && ours() == peer());
        let times = race(&[&|| drop(black_box(ours())), &|| drop(black_box(peer()))]);
        println!("| {label} | {:.2} |", times[0] / times[1]);
    }
}
