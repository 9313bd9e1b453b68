use llm_extract::LlmOutput;

#[derive(LlmOutput)]
struct Borrowed {
    name: Option<&'static str>,
}

#[derive(LlmOutput)]
struct Marked<T> {
    marker: std::marker::PhantomData<T>,
}

#[derive(LlmOutput)]
struct Quoted {
    #[serde(with = "quoted")]
    #[schemars(with = "str")]
    count: u8,
}

fn main() {}
