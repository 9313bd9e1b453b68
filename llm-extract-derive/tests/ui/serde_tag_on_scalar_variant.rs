use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(tag = "type")]
enum Shape {
    Circle(u8),
}

fn main() {}
