use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(length(min = 5, max = 2))]
    number: String,
}

fn main() {}
