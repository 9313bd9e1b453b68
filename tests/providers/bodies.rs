//! What is sent: the URL, the headers and the body, by provider and mode.

use llm_extract::providers::{HttpModel, HttpModelBuilder, Provider};
use llm_extract::{Extractor, Mode, Model, schema};
use serde_json::{Value, json};

use crate::support::server::{Received, Response, Server};
use crate::support::wire::{KEY, Wire};
use crate::{DOCUMENT, Order, extract};

/// Refuses every request, since only the request matters here.
fn server() -> Server {
    Server::script([Response::json(418, "{}")])
}

async fn sent(server: &Server, extractor: Extractor) -> Received {
    extract(&extractor, false).await.unwrap_err();
    server.received().pop().unwrap()
}

fn extractor(builder: HttpModelBuilder) -> Extractor {
    Extractor::new(builder.build().unwrap())
}

fn preset(provider: Provider, server: &Server) -> HttpModelBuilder {
    HttpModel::builder(provider, "x").base_url(&server.url).api_key(KEY)
}

#[tokio::test]
async fn the_schema_is_in_its_place_and_in_declaration_order() {
    for (wire, mode, place) in [
        (Wire::OpenAi, Mode::Native, "/response_format/json_schema/schema"),
        (Wire::OpenAi, Mode::Tool, "/tools/0/function/parameters"),
        (Wire::Anthropic, Mode::Native, "/output_config/format/schema"),
        (Wire::Anthropic, Mode::Tool, "/tools/0/input_schema"),
        (Wire::Gemini, Mode::Native, "/generationConfig/responseJsonSchema"),
        (Wire::Gemini, Mode::Tool, "/tools/0/functionDeclarations/0/parametersJsonSchema"),
    ] {
        let server = server();
        let model = wire.builder(&server).build().unwrap();
        let schema = schema::<Order>(model.info().dialect).unwrap();
        let request = sent(&server, Extractor::new(model).mode(mode)).await;
        assert_eq!(request.json().pointer(place), Some(&json!(schema)), "{wire:?} {mode:?}");
        assert!(request.body.contains(&schema.to_string()), "{}", request.body);
    }
}

#[tokio::test]
async fn each_provider_and_mode_has_its_fields() {
    use Mode::{Json, Native, Prompt, Tool};
    use Provider::*;
    let absent = || Value::Null;
    for (provider, mode, place, value) in [
        (OpenAi, Native, "/response_format/json_schema/strict", json!(true)),
        (OpenAi, Native, "/max_completion_tokens", json!(16_384)),
        (OpenAi, Native, "/temperature", absent()),
        (OpenAi, Tool, "/tool_choice/function/name", json!("Order")),
        (OpenAi, Tool, "/tools/0/function/strict", json!(true)),
        (OpenAi, Json, "/response_format", json!({"type": "json_object"})),
        (OpenAi, Prompt, "/response_format", absent()),
        (Anthropic, Native, "/max_tokens", json!(16_384)),
        (Anthropic, Native, "/temperature", absent()),
        (Anthropic, Tool, "/tool_choice/type", json!("auto")),
        (Anthropic, Tool, "/tools/0/strict", json!(true)),
        (Gemini, Native, "/generationConfig/temperature", absent()),
        (Gemini, Tool, "/toolConfig/functionCallingConfig/mode", json!("ANY")),
        (Gemini, Json, "/generationConfig/responseMimeType", json!("application/json")),
        (Gemini, Prompt, "/generationConfig", json!({"maxOutputTokens": 16_384})),
        (Azure, Native, "/max_completion_tokens", json!(16_384)),
        (OpenRouter, Native, "/provider/require_parameters", json!(true)),
        (DeepSeek, Json, "/max_tokens", json!(16_384)),
        (Ollama, Native, "/options/num_predict", json!(8192)),
        (Ollama, Native, "/options/temperature", json!(0.0)),
        (LlamaCpp, Tool, "/tool_choice", json!("required")),
        (Vllm, Native, "/temperature", json!(0.0)),
    ] {
        let server = server();
        let body = sent(&server, extractor(preset(provider, &server)).mode(mode)).await.json();
        assert_eq!(body.pointer(place).unwrap_or(&Value::Null), &value, "{provider} {place}");
    }
}

#[tokio::test]
async fn the_users_settings_reach_the_request() {
    let server = server();
    let builder = preset(Provider::Gemini, &server)
        .header("X-Team", "billing")
        .body_field("generationConfig", json!({"seed": 7, "maxOutputTokens": null}))
        .body_field("labels", json!({}));
    let request = sent(&server, extractor(builder).temperature(0.25)).await;
    let (body, header) = (request.json(), request.header("x-team"));
    let config = body["generationConfig"].as_object().unwrap();
    assert_eq!((&config["seed"], &config["temperature"]), (&json!(7), &json!(0.25)));
    assert!(config["responseJsonSchema"].is_object() && !config.contains_key("maxOutputTokens"));
    assert_eq!((&body["labels"], header), (&json!({}), Some("billing")));
}

#[tokio::test]
async fn a_models_name_stays_one_segment_and_the_base_keeps_its_query() {
    for (name, path) in [
        ("models/flash", "/api/v1beta/models/flash:generateContent?v=1"),
        ("../a b?c#d%", "/api/v1beta/models/..%2Fa%20b%3Fc%23d%25:generateContent?v=1"),
    ] {
        let server = server();
        let builder = HttpModel::builder(Provider::Gemini, name).api_key(KEY);
        let builder = builder.base_url(format!("{}/api/?v=1", server.url));
        assert_eq!(sent(&server, extractor(builder)).await.path, path);
    }
}

#[tokio::test]
async fn a_base_url_may_name_the_apis_version() {
    for (provider, base, path) in [
        (Provider::Gemini, "/v1", "/v1/models/x:generateContent"),
        (Provider::Gemini, "/v1beta/", "/v1beta/models/x:generateContent"),
        (Provider::Anthropic, "/v1", "/v1/messages"),
        (Provider::Anthropic, "/v1/team", "/v1/team/v1/messages"),
    ] {
        let server = server();
        let builder = preset(provider, &server).base_url(format!("{}{base}", server.url));
        assert_eq!(sent(&server, extractor(builder)).await.path, path);
    }
}

#[tokio::test]
async fn images_and_pdfs_go_as_base64() {
    let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
    let inline = |kind, data| json!({"mimeType": kind, "data": data});
    for (wire, place, value) in [
        (Wire::OpenAi, "/messages/1/content/0/image_url/url", json!("data:image/png;base64,UE5H")),
        (
            Wire::OpenAi,
            "/messages/1/content/1/file/file_data",
            json!("data:application/pdf;base64,UERG"),
        ),
        (Wire::Anthropic, "/messages/0/content/0/source", source("image/png", "UE5H")),
        (Wire::Anthropic, "/messages/0/content/1/source", source("application/pdf", "UERG")),
        (Wire::Gemini, "/contents/0/parts/0/inlineData", inline("image/png", "UE5H")),
        (Wire::Gemini, "/contents/0/parts/1/inlineData", inline("application/pdf", "UERG")),
    ] {
        let server = server();
        let call = extractor(wire.builder(&server)).extract::<Order>(DOCUMENT);
        call.image("image/png", *b"PNG").pdf(*b"PDF").await.unwrap_err();
        assert_eq!(server.received()[0].json().pointer(place), Some(&value), "{wire:?}");
    }
}

#[tokio::test]
async fn an_input_that_the_provider_cannot_take_costs_no_request() {
    let server = server();
    let call = |provider| extractor(preset(provider, &server)).extract::<Order>(DOCUMENT);
    for (call, words) in [
        (call(Provider::Ollama).pdf(*b"PDF"), "a PDF"),
        (call(Provider::DeepSeek).image("image/png", *b"PNG"), "image/png"),
        (call(Provider::Anthropic).image("image/tiff", *b"TIF"), "image/tiff"),
        (call(Provider::OpenAi).image("image/png;a,b", *b"PNG"), "image/png;a,b"),
    ] {
        let failure = call.await.unwrap_err();
        assert_eq!((failure.code(), failure.ledger().requests()), ("invalid_request", 0));
        assert!(failure.to_string().contains(words), "{failure}");
    }
    assert_eq!(server.count(), 0);
}
