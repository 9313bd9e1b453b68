use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(range(min = 1))]
    number: Option<String>,
}

fn main() {}
