use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(rename_all = "camel")]
struct Invoice {
    number: String,
}

fn main() {}
