use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(contains(pattern = "1"))]
    total: u32,
}

fn main() {}
