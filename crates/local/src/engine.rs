//! Answers a request: checks that it fits, reads the prompt, and decodes under the grammar.

use std::sync::Arc;

use futures_util::FutureExt;
use llguidance::ParserFactory;
use llguidance::toktrie::{TokEnv, TokenizerEnv};

use crate::config::Config;
use crate::decoder::{Decoder, Listener};
use crate::description::Description;
use crate::error::{Error, ErrorKind, first_line, unusable};
use crate::files::Files;
use crate::network::Network;
use crate::request::{Completion, Request, Usage};
use crate::sampler::Sampler;
use crate::template::Template;
use crate::vocabulary::Vocabulary;
use crate::{candle, draft, gguf, grammar};

pub(crate) struct Engine {
    config: Config,
    template: Template,
    vocabulary: Arc<Vocabulary>,
    grammars: ParserFactory,
    /// Loaded last, so that a request which cannot work fails before the large download.
    network: Option<Box<dyn Network>>,
}

impl Engine {
    pub fn open(files: &Files<'_>) -> Result<Self, Error> {
        let Description { config, template, vocabulary } = match files.gguf()? {
            Some(path) => gguf::describe(&path).map_err(|error| unusable(path.display(), error))?,
            None => Description::of_checkpoint(files)?,
        };
        let vocabulary = Arc::new(vocabulary);
        let mut grammars = ParserFactory::new_simple(&(vocabulary.clone() as TokEnv))
            .map_err(|error| unusable("tokenizer", error))?;
        grammars.quiet();
        Ok(Self { config, template, vocabulary, grammars, network: None })
    }

    pub fn answer(
        &mut self,
        request: &Request,
        files: &Files<'_>,
        listener: &dyn Listener,
    ) -> Result<Completion, Error> {
        let prompt = self.prompt(request)?;
        let grammar = grammar::compile(&self.grammars, &request.format)?;
        let network = match &mut self.network {
            Some(network) => network,
            none => none.insert(load(files, &self.config)?),
        };
        let quoted = request.turns.last().map(|(_, text)| draft::as_quoted(text));
        let usage = Usage { prompt: prompt.len(), ..Usage::default() };
        let mut decoder = Decoder {
            vocabulary: &self.vocabulary,
            ends: [&self.config.ends[..], &[self.vocabulary.eos_token()]].concat(),
            grammar,
            sampler: Sampler::new(request.temperature, request.seed),
            cap: (self.config.context - prompt.len()).min(request.max_tokens),
            request,
            listener,
            tokens: prompt,
            quoted: quoted.and_then(|it| self.vocabulary.encode(&it).ok()).unwrap_or_default(),
            completion: Completion { usage, ..Completion::default() },
            unsent: Vec::new(),
        };
        match decoder.run(network.as_mut()) {
            Ok(()) => Ok(decoder.completion),
            Err(error) => {
                let message = format!("the embedded model failed: {}", first_line(error));
                Err(Error::new(ErrorKind::Generation(decoder.completion.usage), message))
            }
        }
    }

    fn prompt(&self, request: &Request) -> Result<Vec<u32>, Error> {
        let bytes: usize = request.turns.iter().map(|(_, text)| text.len()).sum();
        let context = self.config.context;
        let too_long = |size: String| {
            let message = format!(
                "the prompt has {size}, and the model's context is {context} tokens: shorten or \
                 split the document, or use a model with a longer context"
            );
            Err(Error::new(ErrorKind::TooLong, message))
        };
        // Tokenizing takes far more memory than the text, so first refuse a text that cannot
        // possibly fit.
        if bytes > context.saturating_mul(self.vocabulary.tok_trie().max_token_len()) {
            return too_long(format!("{bytes} bytes"));
        }
        match self.template.encode(request, &self.vocabulary)? {
            tokens if tokens.len() >= context => too_long(format!("{} tokens", tokens.len())),
            tokens => Ok(tokens),
        }
    }
}

fn load(files: &Files<'_>, config: &Config) -> Result<Box<dyn Network>, Error> {
    let cancelled = || (files.cancelled)().now_or_never().is_some();
    let network = match files.gguf()? {
        Some(path) => candle::load_gguf(&path, config),
        None => candle::load_checkpoint(&files.weights()?, config, files.show_progress, &cancelled),
    };
    network.map_err(|error| unusable("weights", error))
}
