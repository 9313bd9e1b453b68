use llm_extract::LlmOutput;

#[derive(LlmOutput)]
enum Kind {
    #[llm(example = 1)]
    A,
}

fn main() {}
