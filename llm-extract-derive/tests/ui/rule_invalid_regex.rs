use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(regex(pattern = "[a-z"))]
    number: String,
}

fn main() {}
