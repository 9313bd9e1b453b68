use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(deny_unknown_fields)]
struct Invoice {
    #[serde(flatten)]
    rest: std::collections::HashMap<String, u8>,
}

fn main() {}
