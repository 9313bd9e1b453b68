use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(range(exclusive_min = -1.5, max = -1.5))]
    total: f64,
}

fn main() {}
