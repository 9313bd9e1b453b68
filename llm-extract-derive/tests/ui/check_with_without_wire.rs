use llm_extract::LlmOutput;

fn days<D>(_: D) -> serde_json::Result<u8> {
    Ok(30)
}

#[derive(LlmOutput)]
#[llm(check(openai))]
struct Invoice {
    #[serde(deserialize_with = "days")]
    days: u8,
}

fn main() {}
