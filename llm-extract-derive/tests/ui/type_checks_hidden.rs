use std::collections::LinkedList;

use llm_extract::LlmOutput;

#[derive(LlmOutput, serde::Deserialize, schemars::JsonSchema)]
struct Line {
    #[validate(range(min = 1))]
    quantity: u32,
}

#[derive(LlmOutput)]
struct Invoice {
    lines: LinkedList<Line>,
}

fn main() {}
