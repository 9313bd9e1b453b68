use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(length(equal = 3, min = 1))]
    number: String,
}

fn main() {}
