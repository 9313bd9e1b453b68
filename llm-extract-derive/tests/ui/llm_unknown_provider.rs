use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(antropic))]
struct Invoice {
    number: String,
}

fn main() {}
