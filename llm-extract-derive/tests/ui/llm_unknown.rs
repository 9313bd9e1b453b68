use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[llm(grouned)]
    number: String,
}

fn main() {}
