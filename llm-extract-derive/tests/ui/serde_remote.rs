use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(remote = "Other")]
struct Invoice {
    number: String,
}

fn main() {}
