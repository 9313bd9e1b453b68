use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(credit_card)]
    card: String,
}

fn main() {}
