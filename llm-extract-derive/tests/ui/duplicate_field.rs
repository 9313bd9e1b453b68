use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    number: String,
    #[serde(rename = "number")]
    id: String,
}

fn main() {}
