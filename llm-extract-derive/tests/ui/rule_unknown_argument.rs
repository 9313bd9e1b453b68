use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(length(minimum = 1))]
    number: String,
}

fn main() {}
