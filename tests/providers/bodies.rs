//! What is sent: the URL, the headers and the body, by provider and mode.

use llm_extract::providers::{HttpModel, HttpModelBuilder, Provider};
use llm_extract::{Dialect, Extractor, LlmOutput, Mode, Model, schema};
use serde_json::{Value, json};

use crate::support::server::{Received, Response, Server};
use crate::support::wire::{KEY, Wire, builder};
use crate::{DOCUMENT, Order, extract, extractor};

/// Refuses every request, since only the request matters here.
fn server() -> Server {
    Server::script([Response::json(418, "{}")])
}

async fn sent(server: &Server, extractor: Extractor) -> Received {
    extract(&extractor, false).await.unwrap_err();
    server.received().pop().unwrap()
}

fn preset(provider: Provider, server: &Server) -> HttpModelBuilder {
    builder(provider, "x", server)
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
        (Wire::Responses, Mode::Native, "/text/format/schema"),
        (Wire::Responses, Mode::Tool, "/tools/0/parameters"),
        (Wire::Converse, Mode::Tool, "/toolConfig/tools/0/toolSpec/inputSchema/json"),
        (Wire::Ollama, Mode::Native, "/format"),
        (Wire::Ollama, Mode::Tool, "/tools/0/function/parameters"),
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
    let as_text = schema::<Order>(Dialect::Anthropic).unwrap().to_string();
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
        (OpenAi, Native, "/max_tokens", json!(16_384)),
        (Azure, Native, "/max_tokens", absent()),
        (OpenAi, Tool, "/parallel_tool_calls", json!(false)),
        (OpenAi, Native, "/parallel_tool_calls", absent()),
        (Anthropic, Tool, "/tool_choice/disable_parallel_tool_use", json!(true)),
        (OpenAiResponses, Tool, "/parallel_tool_calls", json!(false)),
        (OpenAiResponses, Tool, "/tool_choice/name", json!("Order")),
        (OpenAiResponses, Native, "/text/format/strict", json!(true)),
        (OpenAiResponses, Native, "/store", json!(false)),
        (OpenAiResponses, Native, "/truncation", json!("disabled")),
        (OpenAiResponses, Json, "/input/0/role", json!("system")),
        (Bedrock, Native, "/outputConfig/textFormat/structure/jsonSchema/schema", json!(as_text)),
        (Bedrock, Prompt, "/outputConfig", absent()),
        (VertexAnthropic, Native, "/anthropic_version", json!("vertex-2023-10-16")),
        (VertexAnthropic, Native, "/model", absent()),
        (Ollama, Native, "/truncate", json!(false)),
        (Ollama, Native, "/shift", json!(false)),
        (Ollama, Native, "/stream", json!(false)),
        (Ollama, Json, "/format", json!("json")),
    ] {
        let server = server();
        let body = sent(&server, extractor(preset(provider, &server)).mode(mode)).await.json();
        assert_eq!(body.pointer(place).unwrap_or(&Value::Null), &value, "{provider} {place}");
    }
}

#[test]
fn openrouter_is_sent_its_upstreams_dialect() {
    for (model, dialect) in [
        ("anthropic/claude-sonnet-5-6", Dialect::Anthropic),
        ("google/gemini-3.8-flash", Dialect::Gemini),
        ("openai/gpt-6-luna", Dialect::OpenAi),
    ] {
        let model = HttpModel::builder(Provider::OpenRouter, model).api_key(KEY).build().unwrap();
        assert_eq!(model.info().dialect, dialect);
    }
}

#[test]
fn no_keyword_is_sent_by_which_a_grammar_would_cut_a_value() {
    #[derive(LlmOutput)]
    #[allow(dead_code, reason = "only the schema is read")]
    struct Contact {
        #[validate(contains(pattern = "@"))]
        address: String,
        #[validate(regex(pattern = "^Mr|Ms$"))]
        title: String,
        #[validate(regex(pattern = "^(NO|SE)[|0-9]+$"))]
        number: String,
        #[validate(length(max = 3))]
        tags: Vec<String>,
    }
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp] {
        let schema = json!(schema::<Contact>(dialect).unwrap());
        let fields = &schema["properties"];
        for (field, keyword) in [("address", "pattern"), ("title", "pattern"), ("tags", "maxItems")]
        {
            let said = &fields[field];
            assert!(said[keyword].is_null() && said["description"].is_string(), "{schema}");
        }
        assert_eq!(fields["number"]["pattern"].is_string(), dialect != Dialect::Gemini, "{schema}");
    }
}

#[tokio::test]
async fn each_endpoint_has_its_path() {
    use Provider::*;
    let vertex = "/v1/projects/p/locations/r/publishers";
    let arn = "/model/arn%3Aaws%3Abedrock%3Ar%3A1%3Aprofile%2Fa/converse";
    for (provider, model, stream, path) in [
        (OpenAiResponses, "x", true, "/responses"),
        (AzureResponses, "x", false, "/openai/v1/responses"),
        (Bedrock, "a.b-v1:0", true, "/model/a.b-v1%3A0/converse-stream"),
        (Bedrock, "arn:aws:bedrock:r:1:profile/a", false, arn),
        (Vertex, "x", false, &format!("{vertex}/google/models/x:generateContent")),
        (Vertex, "x", true, &format!("{vertex}/google/models/x:streamGenerateContent?alt=sse")),
        (VertexAnthropic, "x@1", false, &format!("{vertex}/anthropic/models/x@1:rawPredict")),
        (VertexAnthropic, "x", true, &format!("{vertex}/anthropic/models/x:streamRawPredict")),
    ] {
        let server = server();
        extract(&extractor(builder(provider, model, &server)), stream).await.unwrap_err();
        assert_eq!(server.received()[0].path, path);
    }
}

#[tokio::test]
async fn what_a_preset_says_of_its_model_can_be_overridden() {
    let server = server();
    let azure = preset(Provider::Azure, &server).takes_pdfs(true).modes([Mode::Json]);
    extractor(azure).extract::<Order>(DOCUMENT).pdf(*b"PDF").await.unwrap_err();
    assert_eq!(server.received()[0].json()["response_format"]["type"], "json_object");

    for (builder, requests) in [
        (preset(Provider::DeepSeek, &server).takes_images(true), 1),
        (builder(Provider::DeepSeek, "deepseek-flash", &server), 1),
        (preset(Provider::OpenAi, &server).takes_images(false), 0),
    ] {
        let call = extractor(builder).extract::<Order>(DOCUMENT).image("image/png", *b"PNG");
        assert_eq!(call.await.unwrap_err().ledger().requests(), requests);
    }
    let error = preset(Provider::Ollama, &server).takes_pdfs(true).build().unwrap_err();
    assert!(error.message.contains("no place for a PDF"), "{error}");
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
        (Wire::Responses, "/input/0/content/0/image_url", json!("data:image/png;base64,UE5H")),
        (
            Wire::Responses,
            "/input/0/content/1/file_data",
            json!("data:application/pdf;base64,UERG"),
        ),
        (Wire::Converse, "/messages/0/content/0/image/source/bytes", json!("UE5H")),
        (Wire::Converse, "/messages/0/content/1/document/source/bytes", json!("UERG")),
    ] {
        let server = server();
        let call = extractor(wire.builder(&server).takes_pdfs(true)).extract::<Order>(DOCUMENT);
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
        (call(Provider::Azure).pdf(*b"PDF"), "a PDF"),
        (call(Provider::Bedrock).pdf(*b"PDF"), "a PDF"),
        (call(Provider::Bedrock).image("image/png", vec![0; 3_750_001]), "limit of 3750000"),
        (call(Provider::VertexAnthropic).image("image/png", vec![0; 3_750_001]), "3750001 bytes"),
        (call(Provider::Anthropic).image("image/png", vec![0; 7_500_001]), "limit of 7500000"),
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
