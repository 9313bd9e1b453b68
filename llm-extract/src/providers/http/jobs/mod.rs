//! The providers' Batch APIs. A line of a job holds the usual request or response body.

mod anthropic;
mod gemini;
mod lines;
mod openai;
mod results;
mod service;
mod upload;

use std::sync::Arc;

use anthropic::Anthropic;
use gemini::Gemini;
use lines::{Envelope, JobLines};
use openai::OpenAi;
use service::Service;

use super::Shared;
use crate::providers::{BatchApi, Engine};

const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";

pub(super) fn api(model: &Arc<Shared>) -> Option<BatchApi> {
    let service = Service(model.clone());
    let (envelope, engine): (_, Option<Arc<dyn Engine>>) = match model.preset.name {
        name @ ("openai" | "azure" | "openai-responses" | "azure-responses") => {
            let url = if name.ends_with("responses") { RESPONSES } else { CHAT };
            let engine = OpenAi { service, url, is_azure: name.starts_with("azure") };
            (Envelope::OpenAi(url), Some(Arc::new(engine)))
        }
        "anthropic" => (Envelope::Anthropic, Some(Arc::new(Anthropic(service)))),
        "gemini" => (Envelope::Gemini, Some(Arc::new(Gemini(service)))),
        "vllm" | "llamacpp" => (Envelope::OpenAi(CHAT), None),
        _ => return None,
    };
    let is_chat = matches!(envelope, Envelope::OpenAi(CHAT));
    Some(BatchApi { lines: Arc::new(JobLines::new(model.clone(), envelope)), engine, is_chat })
}
