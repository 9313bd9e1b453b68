use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(length(min = -1))]
    number: String,
}

fn main() {}
