use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[validate(context = Limits)]
struct Invoice {
    card: String,
}

fn main() {}
