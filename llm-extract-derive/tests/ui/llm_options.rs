use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Bill {
    #[llm(grounded(qoute))]
    renews: String,
    #[llm(grounded(scale = 12))]
    cents: u32,
    #[llm(grounded(quote, scale = 100))]
    fee: u32,
}

#[derive(LlmOutput)]
#[llm(doubt = |_: &Line| true)]
struct Line(u8);

fn given<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<Option<String>>, D::Error> {
    serde::Deserialize::deserialize(json).map(Some)
}

#[derive(LlmOutput)]
#[llm(check(openai))]
struct Patch {
    #[serde(default, deserialize_with = "given")]
    name: Option<Option<String>>,
}

fn main() {}
