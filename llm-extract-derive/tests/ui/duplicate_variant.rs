use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Mb,
    MB,
}

fn main() {}
