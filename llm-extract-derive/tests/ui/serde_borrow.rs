use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Invoice<'a> {
    #[serde(borrow)]
    number: &'a str,
}

fn main() {}
