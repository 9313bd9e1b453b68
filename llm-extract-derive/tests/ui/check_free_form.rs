use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(openai, anthropic, gemini))]
struct Invoice {
    extra: serde_json::Value,
}

fn main() {}
