use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    number: String,
    #[serde(alias = "number")]
    id: String,
}

fn main() {}
