use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[llm(grounded)]
    #[serde(skip)]
    number: String,
}

fn main() {}
