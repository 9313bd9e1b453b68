//! The types, replies and models that the tests share.

use llm_extract::providers::from_fn;
use llm_extract::{
    Extracted, Failure, Finish, Ledger, LlmOutput, Model, ModelError, ModelErrorKind, Reply,
    Request, Usage,
};
use serde::Serialize;

#[derive(Debug, PartialEq, Serialize, LlmOutput)]
pub struct Order {
    pub item: String,
    #[validate(range(min = 1))]
    pub quantity: u32,
}

pub const TEXT: &str = "Two bolts, please.";
pub const GOOD: &str = r#"{"item": "bolt", "quantity": 2}"#;
pub const MISMATCH: &str = r#"{"item": ["a", "b"], "quantity": 0}"#;
pub const SYNTAX: &str = r#"{"item": "bolt", "quantity": 2"#;
pub const PROSE: &str = "I am happy to help with that.";

pub fn order() -> Order {
    Order { item: "bolt".into(), quantity: 2 }
}

pub fn stop(text: impl Into<String>) -> Reply {
    Reply::new(text, Finish::Stop).with_usage(Usage::new(100, 10))
}

pub fn error(kind: ModelErrorKind) -> ModelError {
    ModelError::new(kind, "the provider's words")
}

pub fn ledger<T>(result: &Result<Extracted<T>, Failure>) -> &Ledger {
    result.as_ref().map_or_else(Failure::ledger, |extracted| &extracted.ledger)
}

/// `ok` or the failure's code, and the number of calls.
pub fn summary<T>(result: &Result<Extracted<T>, Failure>) -> (&'static str, usize) {
    (result.as_ref().map_or_else(Failure::code, |_| "ok"), ledger(result).calls())
}

/// The text between the delimiters in the last turn that has them.
pub fn document(request: &Request) -> String {
    let texts = request.messages.iter().rev().map(|turn| turn.text());
    let mut documents = texts.filter_map(|text| {
        Some(text.split_once("<document>\n")?.1.strip_suffix("\n</document>")?.to_owned())
    });
    documents.next().expect("a document")
}

/// Not `Serialize`, which lists and journals must do without.
#[derive(Debug, PartialEq, LlmOutput)]
pub struct Fact {
    #[llm(grounded)]
    pub code: String,
}

pub fn codes(facts: &[Fact]) -> Vec<&str> {
    facts.iter().map(|fact| fact.code.as_str()).collect()
}

/// Paragraphs that each state one fact, from `F0` on.
pub fn paragraphs(count: usize) -> String {
    let paragraph = |n| format!("Über den Fluß führt eine Brücke. Its code is F{n} today.");
    (0..count).map(paragraph).collect::<Vec<_>>().join("\n\n")
}

/// The codes of [`paragraphs`].
pub fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("F{n}")).collect()
}

/// Lists each `F<number>` in the document, and is cut off after `most` of them. What it has
/// written by then parses, to tempt the reader.
pub fn list_facts(request: &Request, most: usize) -> Reply {
    let document = document(request);
    let words = document.split(|c: char| !c.is_alphanumeric());
    let codes =
        words.filter(|word| word.strip_prefix('F').is_some_and(|n| n.parse::<u32>().is_ok()));
    let mut items: Vec<_> = codes.map(|code| format!(r#"{{"code": "{code}"}}"#)).collect();
    let finish = if items.len() > most { Finish::Length } else { Finish::Stop };
    items.truncate(most);
    Reply::new(format!("[{}]", items.join(", ")), finish).with_usage(Usage::new(100, 10))
}

/// A model that answers at once.
pub fn model(
    answer: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
) -> impl Model {
    from_fn(move |request| std::future::ready(answer(&request)))
}

/// Lets other tasks run, `times` over.
pub async fn dawdle(times: usize) {
    for _ in 0..times {
        tokio::task::yield_now().await;
    }
}

/// The text between the tags with this `name`, in the turn that has the document.
pub fn block(request: &Request, name: &str) -> String {
    let mut turns = request.messages.iter().rev().map(|turn| turn.text());
    let turn = turns.find(|turn| turn.contains("<document")).expect("a document");
    let rest = turn.split_once(&format!("<{name}>\n")).map_or("", |it| it.1);
    rest.split(&format!("\n</{name}>")).next().unwrap().to_owned()
}

/// How many seeds a property test tries. Set `ROUNDS` for a longer search.
pub fn rounds(default: u64) -> u64 {
    std::env::var("ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}
