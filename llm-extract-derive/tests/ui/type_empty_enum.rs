use llm_extract::LlmOutput;

#[derive(LlmOutput)]
enum Never {}

fn main() {}
