use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[serde(renam = "n")]
    number: String,
}

fn main() {}
