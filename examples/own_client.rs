//! Drives an `Exchange` with a client of your own, here `async-openai`.
//!
//!     cargo run --features own-client --example own_client -- --model gpt-6-luna
//!
//! The client reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`. It takes the schema as a
//! `serde_json::Value`, so turn on serde_json's `preserve_order`, or the fields will be sorted.

mod cli;

use std::process::ExitCode;

use async_openai::Client;
use async_openai::error::OpenAIError;
use async_openai::types::chat::{
    ChatCompletionRequestAssistantMessage as Assistant, ChatCompletionRequestMessage,
    ChatCompletionRequestSystemMessage as System, ChatCompletionRequestUserMessage as User,
    CreateChatCompletionRequest, CreateChatCompletionResponse, FinishReason, ResponseFormat,
    ResponseFormatJsonSchema,
};
use llm_extract::{
    Dialect, Exchange, Finish, LlmOutput, Mode, ModelError, ModelErrorKind, ModelInfo, Reply,
    Request, Role, Usage,
};

const USAGE: &str = "own_client --model MODEL [FILE]";
const SAMPLE: &str = "Let's meet in the library on Friday. It should take 45 minutes.";

/// A meeting that someone proposes.
#[derive(Debug, LlmOutput)]
#[llm(check(openai))]
struct Meeting {
    #[llm(grounded)]
    place: String,
    day: String,
    #[validate(range(min = 1))]
    minutes: Option<u32>,
}

async fn run() -> cli::Result {
    let (model, rest) = cli::arguments(USAGE, 1)?;
    let model = model.trim_start_matches("openai/");
    let text = rest.first().map_or(Ok(SAMPLE.to_owned()), cli::read)?;

    let mut info = ModelInfo::new("openai", model);
    info.dialect = Dialect::OpenAi;
    info.modes = vec![Mode::Native, Mode::Prompt];

    let client = Client::new();
    let mut exchange = Exchange::<Meeting>::new(info, &text);
    while let Some(request) = exchange.next_request() {
        let response = client.chat().create(to_openai(model, request)?).await;
        exchange.receive(response.map_err(to_error).and_then(to_reply));
    }
    eprintln!("{:#}", exchange.ledger());

    let Meeting { place, day, minutes } = exchange.finish()?.sure()?;
    println!("place: {place:?}\nday: {day:?}\nminutes: {minutes:?}");
    Ok(())
}

fn to_openai(model: &str, request: &Request) -> cli::Result<CreateChatCompletionRequest> {
    let mut messages: Vec<ChatCompletionRequestMessage> =
        vec![System::from(request.system.as_str()).into()];
    messages.extend(request.messages.iter().map(|turn| match turn.role {
        Role::User => User::from(turn.text()).into(),
        Role::Assistant => Assistant::from(turn.text()).into(),
    }));
    let response_format = match &request.schema {
        Some(schema) => Some(ResponseFormat::JsonSchema {
            json_schema: ResponseFormatJsonSchema {
                name: schema.name().to_owned(),
                schema: serde_json::to_value(schema)?,
                strict: Some(true),
                description: None,
            },
        }),
        None => None,
    };
    Ok(CreateChatCompletionRequest {
        model: model.to_owned(),
        messages,
        response_format,
        max_completion_tokens: Some(request.max_output_tokens),
        ..Default::default()
    })
}

fn to_reply(response: CreateChatCompletionResponse) -> Result<Reply, ModelError> {
    let choice = response.choices.into_iter().next();
    let choice = choice.ok_or_else(|| ModelError::new(ModelErrorKind::Api, "no choices"))?;
    let finish = match choice.finish_reason {
        _ if choice.message.refusal.is_some() => Finish::Refused,
        Some(FinishReason::ContentFilter) => Finish::Refused,
        Some(FinishReason::Length) => Finish::Length,
        Some(_) => Finish::Stop,
        None => Finish::Unknown,
    };
    let text = choice.message.refusal.or(choice.message.content).unwrap_or_default();
    let usage = response.usage.unwrap_or_default();
    let usage = Usage::new(usage.prompt_tokens.into(), usage.completion_tokens.into());
    Ok(Reply::new(text, finish).with_usage(usage))
}

/// The kind tells the exchange what to do next: a refused schema makes it step down.
fn to_error(error: OpenAIError) -> ModelError {
    let kind = match &error {
        OpenAIError::ApiError(response) => {
            match (response.api_error.param.as_deref(), response.api_error.code.as_deref()) {
                (Some("response_format"), _) => ModelErrorKind::SchemaRefused,
                (_, Some("context_length_exceeded")) => ModelErrorKind::InputTooLong,
                _ => ModelErrorKind::Api,
            }
        }
        _ => ModelErrorKind::Unavailable,
    };
    ModelError::new(kind, error.to_string())
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit(run().await)
}
