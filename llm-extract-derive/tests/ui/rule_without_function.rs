use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(custom(message = "no"))]
    total: u8,
}

fn main() {}
