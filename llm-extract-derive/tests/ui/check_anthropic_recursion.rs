use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(openai, anthropic, gemini))]
struct Section {
    children: Vec<Section>,
}

fn main() {}
