use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(range())]
    total: u8,
}

fn main() {}
