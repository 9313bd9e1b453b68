use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(openai))]
struct Page<T> {
    items: Vec<T>,
}

fn main() {}
