use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[llm(grounded)]
    paid: bool,
}

fn main() {}
