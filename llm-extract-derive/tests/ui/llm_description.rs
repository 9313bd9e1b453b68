use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    #[llm(description = "As printed")]
    number: String,
}

fn main() {}
