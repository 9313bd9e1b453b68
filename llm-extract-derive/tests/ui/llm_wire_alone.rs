use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[llm(wire = String)]
    total: u8,
}

fn main() {}
