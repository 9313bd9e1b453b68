use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(tag = "type")]
enum Shape {
    Point(u8, u8),
}

fn main() {}
