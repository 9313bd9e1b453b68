//! The types that the parsers' targets read into.

#![expect(dead_code, reason = "fields are compared through `Debug`")]

use std::collections::BTreeMap;

use llm_extract::LlmOutput;

#[derive(Debug, LlmOutput)]
#[llm(partial)]
pub struct Record {
    #[llm(grounded)]
    name: Option<String>,
    #[llm(grounded)]
    age: Option<rust_decimal::Decimal>,
    #[serde(default)]
    cards: Vec<Record>,
    lines: Option<BTreeMap<i8, (Label, Action)>>,
    #[serde(flatten)]
    action: Option<Action>,
}

#[derive(Debug, LlmOutput)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Billing,
    Other,
    #[serde(rename = "C++")]
    Cpp,
    Möbel,
}

#[derive(Debug, LlmOutput)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    Search {
        query: String,
    },
    Done,
    #[serde(untagged)]
    Steps(Vec<Action>),
    #[serde(untagged)]
    Open {
        id: String,
    },
    #[serde(untagged)]
    Paid {
        id: String,
        cents: u32,
    },
}
