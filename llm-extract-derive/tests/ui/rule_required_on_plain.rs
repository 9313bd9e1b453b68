use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(required)]
    number: String,
}

fn main() {}
