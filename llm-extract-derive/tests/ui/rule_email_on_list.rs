use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[validate(email)]
    to: Vec<String>,
}

fn main() {}
