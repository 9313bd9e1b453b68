use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(range(max = self.total))]
    paid: f64,
    total: f64,
}

fn main() {}
