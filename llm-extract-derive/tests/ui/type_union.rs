use llm_extract::LlmOutput;

#[derive(LlmOutput)]
union Bits {
    a: u8,
}

fn main() {}
