use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(grounded)]
struct Invoice {
    #[llm(partial)]
    number: String,
}

fn main() {}
