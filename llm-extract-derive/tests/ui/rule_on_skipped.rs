use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[serde(skip)]
    #[validate(length(min = 1))]
    number: String,
}

fn main() {}
