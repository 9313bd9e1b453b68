use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Level<T> {
    inner: T,
}

type Three<T> = Level<Level<Level<T>>>;

llm_extract::assert_schema!(Three<Three<Three<Level<u8>>>>, openai);
llm_extract::assert_schema!(Three<Three<Three<Level<Level<u8>>>>>, openai);

fn main() {}
