use llm_extract::LlmOutput;

struct Vendor;

#[derive(LlmOutput)]
struct Invoice {
    vendor: Vendor,
    others: Vec<Option<Vendor>>,
}

fn main() {}
