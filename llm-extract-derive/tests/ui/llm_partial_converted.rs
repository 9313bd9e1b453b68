use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(partial)]
#[serde(from = "u8")]
struct Invoice {
    total: u8,
}

fn main() {}
