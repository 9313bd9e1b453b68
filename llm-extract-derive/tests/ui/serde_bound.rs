use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(bound = "T: Default")]
struct Page<T> {
    items: Vec<T>,
}

fn main() {}
