//! The types that the corpus is read into, and how their values are compared.

use llm_extract::LlmOutput;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Billing,
    Technical,
    Account,
    Other,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub struct Ticket {
    pub label: Label,
    #[validate(range(min = 0.0, max = 1.0))]
    pub confidence: f64,
    pub summary: Option<String>,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub struct Card {
    pub front: String,
    pub back: String,
}

#[derive(Debug, LlmOutput, Serialize)]
#[llm(partial)]
pub struct Deck {
    pub cards: Vec<Card>,
}

#[derive(Debug, LlmOutput, Serialize)]
#[llm(partial)]
pub struct Snippet {
    pub language: String,
    pub code: String,
}

#[derive(Debug, LlmOutput, Serialize)]
#[llm(partial)]
pub struct Profile {
    pub name: Option<String>,
    pub city: Option<String>,
    pub age: Option<u32>,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[llm(partial)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub description: String,
    pub quantity: u32,
    pub unit_cents: i64,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[llm(partial, check(openai, anthropic, gemini))]
#[serde(rename_all = "camelCase")]
pub struct Invoice {
    #[validate(length(min = 1))]
    pub invoice_id: String,
    pub currency: Currency,
    pub amount_cents: u64,
    pub paid: Option<bool>,
    pub note: Option<String>,
    #[serde(default)]
    pub lines: Vec<Line>,
}

#[derive(Debug, LlmOutput, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    Search { query: String },
    Reply { text: String },
    Done,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(untagged)]
pub enum Bill {
    Open { id: String },
    Paid { id: String, cents: u32 },
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub enum Grade {
    A,
    B,
    C,
    #[serde(rename = "C++")]
    Cpp,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
pub enum Shelf {
    Café,
    Möbel,
    #[serde(other)]
    Other,
}

/// Equal, but for `1` against `1.0`, and for a long number against its digits as a text.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64() == y.as_f64()
        }
        (Value::String(x), Value::Number(y)) if x.len() > 20 => *x == y.to_string(),
        (Value::Array(x), Value::Array(y)) => {
            x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y))
        }
        (Value::Object(x), Value::Object(y)) => {
            x.len() == y.len() && x.iter().all(|(key, x)| y.get(key).is_some_and(|y| same(x, y)))
        }
        _ => a == b,
    }
}
