use llm_extract::LlmOutput;

fn positive(invoice: &Invoice) -> bool {
    invoice.total > 0
}

#[derive(LlmOutput)]
#[llm(rule = positive)]
struct Invoice {
    total: u8,
}

fn main() {}
