use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(range(min = -1, max = 300))]
    days: u8,
}

fn main() {}
