use llm_extract::LlmOutput;

#[derive(LlmOutput)]
#[llm(check(gemini))]
enum Expr {
    Number(i64),
    Negate(Box<Expr>),
}

fn main() {}
