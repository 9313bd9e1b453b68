#![allow(deprecated)]

use llm_extract::LlmOutput;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Theirs(u8);

#[derive(LlmOutput)]
struct Ours(u8);

#[derive(LlmOutput)]
#[schemars(transform = tighten, rename_all = "camelCase")]
struct Invoice {
    #[schemars(skip)]
    number: String,
    #[schemars(with = "Theirs")]
    count: u8,
    #[garde(phone_number, length(graphemes, max = 20))]
    phone: String,
    #[garde(range(max = self.count))]
    paid: u8,
    #[garde(dive)]
    theirs: Theirs,
    // None of these is an error.
    #[garde(dive)]
    #[schemars(with = "u8", rename = "own")]
    #[serde(rename = "own")]
    ours: Ours,
    #[llm(allow_unchecked)]
    #[garde(phone_number)]
    fax: String,
}

fn main() {}
