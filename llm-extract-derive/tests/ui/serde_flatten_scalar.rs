use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[serde(flatten)]
    number: String,
}

fn main() {}
