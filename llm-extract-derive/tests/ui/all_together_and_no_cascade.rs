use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(openai))]
struct Line {
    #[validate(range(min = 2, max = 1))]
    quantity: u8,
    #[llm(exmaple = 1)]
    #[serde(defualt)]
    price: u8,
}

#[derive(LlmOutput)]
#[llm(partial, check(openai))]
struct Invoice {
    lines: Vec<Line>,
}

fn read() {
    let _ = llm_extract::parse_strict::<Line>("");
}

fn main() {}
