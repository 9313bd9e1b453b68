use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice {
    number: String,
    #[validate(must_match(other = "numbr"))]
    again: String,
}

fn main() {}
