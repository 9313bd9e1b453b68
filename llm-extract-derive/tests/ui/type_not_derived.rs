use llm_extract::LlmOutput;

struct Invoice;

#[derive(LlmOutput)]
struct Page<T>(T);

fn read() {
    let _ = llm_extract::parse_strict::<Invoice>("");
}

fn main() {}
