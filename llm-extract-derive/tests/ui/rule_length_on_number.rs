use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(length(min = 1, max = 3))]
    total: u32,
}

fn main() {}
