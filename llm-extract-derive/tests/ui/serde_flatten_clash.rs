use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Party {
    name: String,
}

#[derive(LlmOutput)]
struct Invoice {
    #[serde(flatten)]
    party: Party,
    name: String,
}

fn main() {}
