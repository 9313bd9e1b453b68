use llm_extract::LlmOutput;

#[derive(LlmOutput)]
enum Shape {
    #[serde(deserialize_with = "point")]
    Point(u8, u8),
}

fn main() {}
