//! The retry loop, as a state machine with no I/O in it.

mod allowance;
mod answer;
mod input;
mod opening;
mod prompt;
mod settings;

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use allowance::Allowance;
#[cfg(feature = "runtime")]
pub(crate) use answer::Rule;
pub(crate) use input::{Input, input_setters};
pub(crate) use settings::{Example, Settings, setters};

use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::ledger::{Ledger, Prices};
use crate::output::LlmOutput;
use crate::parser::Parsed;
use crate::protocol::{Mode, ModelError, ModelInfo, Reply, Request};
use crate::report::{FailureKind, Repair};

/// A checked value, with what it took to get it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value. It has passed validation and every business rule.
    pub value: T,
    /// What was mended in the reply, at no cost in calls.
    pub repairs: Vec<Repair>,
    /// Where the `#[llm(grounded)]` fields are in the input text.
    pub grounding: Grounding,
    /// Every attempt, with its tokens and cost.
    pub ledger: Ledger,
}

/// One extraction with a client of your own: it hands out requests and takes their replies.
///
/// ```
/// use llm_extract::{Exchange, Finish, LlmOutput, ModelInfo, Reply};
///
/// #[derive(LlmOutput)]
/// struct City {
///     name: String,
/// }
///
/// let mut replies = [r#"{"name": null}"#, r#"{"name": "Oslo"}"#].into_iter();
/// let mut exchange = Exchange::<City>::new(ModelInfo::new("acme", "small"), "We met in Oslo.");
/// while let Some(_request) = exchange.next_request() {
///     // Send the request here.
///     exchange.receive(Ok(Reply::new(replies.next().unwrap(), Finish::Stop)));
/// }
/// let city = exchange.finish()?;
/// assert_eq!((city.value.name.as_str(), city.ledger.calls()), ("Oslo", 2));
/// # Ok::<(), llm_extract::Failure>(())
/// ```
///
/// Settings take effect only if they are made before the first request.
#[must_use]
pub struct Exchange<T> {
    info: ModelInfo,
    settings: Arc<Settings>,
    input: Input,
    stage: Stage<T>,
    allowance: Allowance,
    /// How many of the request's last messages are bad replies and their repair prompts.
    repair_turns: usize,
    last_reply: String,
    sent_at: Option<Instant>,
    ledger: Ledger,
    pub(crate) prices: Option<Prices>,
    /// The modes that the provider is known to refuse for `T`.
    pub(crate) refused_modes: Vec<Mode>,
    /// If `Some`, it is given the value as JSON, which `T` itself need not be able to write.
    pub(crate) json: Option<String>,
}

enum Stage<T> {
    New,
    Asking(Request),
    Done(Result<Parsed<T>, Failure>),
}

impl<T: LlmOutput> Exchange<T> {
    /// Starts to extract a `T` from `text`, with the model that `info` describes.
    pub fn new(info: ModelInfo, text: &str) -> Self {
        Self::with(info, Arc::default(), Input::new(text))
    }

    pub(crate) fn with(info: ModelInfo, settings: Arc<Settings>, input: Input) -> Self {
        Self {
            info,
            settings,
            input,
            stage: Stage::New,
            allowance: Allowance::default(),
            repair_turns: 0,
            last_reply: String::new(),
            sent_at: None,
            ledger: Ledger::default(),
            prices: None,
            refused_modes: Vec::new(),
            json: None,
        }
    }

    setters!();
    input_setters!();

    /// Sets the model's prices, so that the ledger has costs.
    pub fn prices(mut self, prices: Prices) -> Self {
        self.prices = Some(prices);
        self
    }

    /// The request to send, or `None` when it is time to [`finish`](Self::finish).
    /// It stays the same until its answer is [received](Self::receive).
    pub fn next_request(&mut self) -> Option<&Request> {
        if let Stage::New = self.stage {
            self.allowance = self.settings.allowance.clone();
            let mode = self.settings.mode.or(self.info.modes.first().copied());
            self.stage = match self.open(mode.unwrap_or(Mode::Prompt)) {
                Ok(request) => Stage::Asking(request),
                Err(failure) => Stage::Done(Err(failure)),
            };
        }
        // Reading the clock panics on bare WebAssembly.
        self.sent_at =
            (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now);
        self.request()
    }

    /// Takes the answer to the last request. It is ignored if no request is waiting for one.
    pub fn receive(&mut self, answer: Result<Reply, ModelError>) {
        self.receive_with_rules(answer, &[]);
    }

    /// The attempts so far.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The value, or the last reply's failure. While a request is still waiting for its answer,
    /// this is a `provider` failure.
    pub fn finish(self) -> Result<Extracted<T>, Failure> {
        let mut failure = match self.stage {
            Stage::Done(Ok(Parsed { value, repairs, grounding, .. })) => {
                return Ok(Extracted { value, repairs, grounding, ledger: self.ledger });
            }
            Stage::Done(Err(failure)) => failure,
            _ => {
                Failure::new(FailureKind::Provider, "the exchange ended with a request unanswered")
            }
        };
        failure.0.raw = self.last_reply;
        failure.0.ledger = self.ledger;
        Err(failure)
    }

    pub(crate) fn request(&self) -> Option<&Request> {
        match &self.stage {
            Stage::Asking(request) => Some(request),
            _ => None,
        }
    }

    /// Ends the exchange in place of sending its request.
    #[cfg(feature = "runtime")]
    pub(crate) fn abort(&mut self, failure: Failure) {
        self.stage = Stage::Done(Err(failure));
    }

    fn settings(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.settings)
    }

    fn cap(&self) -> u32 {
        self.settings.cap(&self.info)
    }

    fn model_name(&self) -> String {
        format!("{}/{}", self.info.provider, self.info.name)
    }
}

// The input and the replies are left out, since they are the user's data.
impl<T> fmt::Debug for Exchange<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange")
            .field("info", &self.info)
            .field("ledger", &self.ledger)
            .finish_non_exhaustive()
    }
}
