use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check())]
struct Invoice {
    number: String,
}

fn main() {}
