use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(lenght(min = 1))]
    number: String,
}

fn main() {}
