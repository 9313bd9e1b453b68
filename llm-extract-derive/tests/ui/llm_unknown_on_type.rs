use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(parital)]
struct Invoice {
    number: String,
}

fn main() {}
