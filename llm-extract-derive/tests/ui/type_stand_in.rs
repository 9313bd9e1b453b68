use llm_extract::LlmOutput;

struct Vendor;

#[derive(serde::Deserialize)]
struct Sku(String);

#[derive(LlmOutput, serde::Deserialize)]
struct Line(#[validate(range(min = 1))] u8);

#[derive(LlmOutput)]
struct Invoice {
    #[schemars(with = "String")]
    vendor: Vendor,
    #[schemars(with = "Vec<(String, u8)>")]
    lines: Vec<(Sku, Line)>,
}

fn main() {}
