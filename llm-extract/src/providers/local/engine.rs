//! Answers a request: checks that it fits, reads the prompt, and decodes under the grammar.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use candle_transformers::generation::LogitsProcessor;
use candle_transformers::models::llama::{Config, LlamaConfig, LlamaEosToks};
use llguidance::ParserFactory;
use llguidance::toktrie::{TokEnv, TokenizerEnv};
use serde::Deserialize;
use serde_json::Value;

use super::decoder::{Decoder, Listener};
use super::files::Files;
use super::network::Network;
use super::template::{Prompt, Template};
use super::vocabulary::Vocabulary;
use super::{first_line, grammar, unsent, unusable};
use crate::protocol::{ModelError, ModelErrorKind, Part, Reply, Request, Usage};

pub(super) struct Engine {
    config: Config,
    template: Template,
    vocabulary: Arc<Vocabulary>,
    grammars: ParserFactory,
    /// Loaded last, so that a request which cannot work fails before the large download.
    network: Option<Network>,
    has_warned: bool,
}

impl Engine {
    pub fn open(files: &Files<'_>) -> Result<Self, ModelError> {
        let config = read_config(files)?;
        let template = read_template(files)?;
        let tokenizer = files.json("tokenizer.json")?;
        let vocabulary =
            Arc::new(Vocabulary::new(tokenizer, config.vocab_size, &template.eos_token)?);
        let mut grammars = ParserFactory::new_simple(&(vocabulary.clone() as TokEnv))
            .map_err(|error| unusable("tokenizer.json", error))?;
        grammars.quiet();
        Ok(Self { config, template, vocabulary, grammars, network: None, has_warned: false })
    }

    pub fn answer(
        &mut self,
        request: &Request,
        files: &Files<'_>,
        listener: &dyn Listener,
    ) -> Result<Reply, ModelError> {
        if request.reasoning_effort.is_some() && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!("the embedded model does not take a reasoning effort");
        }
        let prompt = self.prompt(request)?;
        let grammar = grammar::compile(&self.grammars, request)?;
        let room = self.config.max_position_embeddings - prompt.tokens.len();
        let mut decoder = Decoder {
            vocabulary: &self.vocabulary,
            ends: end_tokens(&self.config, &self.vocabulary),
            grammar,
            sampler: LogitsProcessor::new(
                request.seed.map_or_else(|| RandomState::new().hash_one(0), u64::from),
                request.temperature,
                None,
            ),
            cap: room.min(request.max_output_tokens as usize),
            listener,
            text: String::new(),
            unfinished: Vec::new(),
            usage: Usage::new(prompt.tokens.len() as u64, 0),
        };
        let network = match &mut self.network {
            Some(network) => network,
            none => none.insert(Network::load(&files.weights()?, &self.config)?),
        };
        match decoder.run(network, &prompt) {
            Ok(finish) => Ok(Reply::new(decoder.text, finish).with_usage(decoder.usage)),
            Err(error) => {
                let message = format!("the embedded model failed: {}", first_line(error));
                let error = ModelError::new(ModelErrorKind::Api, message);
                Err(ModelError { generated: Some(decoder.usage), ..error })
            }
        }
    }

    fn prompt(&self, request: &Request) -> Result<Prompt, ModelError> {
        let mut bytes = request.system.len();
        for part in request.messages.iter().flat_map(|message| &message.parts) {
            let Part::Text(text) = part else {
                let message = "the embedded model reads only text: use a hosted provider";
                return Err(unsent(ModelErrorKind::UnsupportedInput, message));
            };
            bytes += text.len();
        }
        let context = self.config.max_position_embeddings;
        let too_long = |size: String| {
            let message = format!(
                "the prompt has {size}, and the model's context is {context} tokens: shorten or \
                 split the document, or use a model with a longer context"
            );
            Err(unsent(ModelErrorKind::InputTooLong, message))
        };
        // Encoding takes far more memory than the text, so what cannot fit is not encoded.
        if bytes > context.saturating_mul(self.vocabulary.tok_trie().max_token_len()) {
            return too_long(format!("{bytes} bytes"));
        }
        match self.template.encode(request, &self.vocabulary)? {
            Prompt { tokens, .. } if tokens.len() >= context => {
                too_long(format!("{} tokens", tokens.len()))
            }
            prompt => Ok(prompt),
        }
    }
}

fn read_config(files: &Files<'_>) -> Result<Config, ModelError> {
    const FILE: &str = "config.json";
    let mut json: Value = files.json(FILE)?;
    if json["model_type"] != "llama" {
        let found = &json["model_type"];
        return Err(unusable(FILE, format!("its type is {found}, and only \"llama\" can be run")));
    }
    // Newer files nest these, and candle would silently take its default.
    if let Some(rope) = json.get("rope_parameters").filter(|rope| rope.is_object()).cloned() {
        json["rope_theta"] = rope["rope_theta"].clone();
        if rope["rope_type"] != "default" {
            json["rope_scaling"] = rope;
        }
    }
    let config = LlamaConfig::deserialize(json).map_err(|error| unusable(FILE, error))?;
    if config.num_key_value_heads() == 0
        || !(1..=config.hidden_size).contains(&config.num_attention_heads)
    {
        return Err(unusable(FILE, "its number of attention heads is impossible"));
    }
    Ok(config.into_config(false))
}

fn read_template(files: &Files<'_>) -> Result<Template, ModelError> {
    const FILE: &str = "chat_template.jinja";
    const SETTINGS: &str = "tokenizer_config.json";
    let has_file = files.has_beside(FILE, SETTINGS);
    let settings: Value = files.json(SETTINGS)?;
    let token = |name: &str| {
        let token = settings[name].as_str().or(settings[name]["content"].as_str());
        token.unwrap_or_default().to_owned()
    };
    // As in `transformers`, the file comes first, and the settings may list several templates.
    let template = &settings["chat_template"];
    let default = template.as_array().into_iter().flatten().find(|it| it["name"] == "default");
    let source = match default.map_or(template, |it| &it["template"]).as_str() {
        Some(source) if !has_file => source.to_owned(),
        _ => files.text(FILE)?,
    };
    Ok(Template { source, bos_token: token("bos_token"), eos_token: token("eos_token") })
}

fn end_tokens(config: &Config, vocabulary: &Vocabulary) -> Vec<u32> {
    let mut ends = vec![vocabulary.eos_token()];
    match &config.eos_token_id {
        Some(LlamaEosToks::Single(token)) => ends.push(*token),
        Some(LlamaEosToks::Multiple(tokens)) => ends.extend(tokens),
        None => {}
    }
    ends
}
