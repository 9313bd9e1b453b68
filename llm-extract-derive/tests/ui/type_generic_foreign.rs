use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(partial)]
struct Stay<T> {
    nights: std::ops::Range<T>,
}

fn main() {}
