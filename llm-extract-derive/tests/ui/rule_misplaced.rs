use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[validate(length(min = 1))]
struct Invoice {
    #[validate(schema(function = f))]
    number: String,
}

fn main() {}
