//! The retry loop, as a state machine with no I/O in it.

mod allowance;
mod changed;
mod context;
mod example;
mod input;
mod opening;
mod prompt;
mod read_back;
mod remark;
mod settings;
mod turn;

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use allowance::Allowance;
#[cfg(feature = "runtime")]
pub(crate) use context::{Context, Task};
pub(crate) use example::Example;
pub(crate) use input::{Input, input_setters};
pub use read_back::read_back;
pub(crate) use settings::{Settings, setters};
#[cfg(feature = "runtime")]
pub(crate) use turn::Turn;

use crate::document::{IntoDocument, SIGHT_ADVICE};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::{Attempt, Ledger, Prices};
use crate::output::{LlmOutput, OutputType, SharedOutput};
use crate::parser::Against;
use crate::protocol::{Mode, ModelError, ModelInfo, Reply, Request};
use crate::report::FailureKind;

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
    output: SharedOutput<T>,
    input: Input,
    /// The document and examples that replies are checked against. It is built with the first
    /// request, so that the input is indexed only once.
    against: Option<Arc<Against>>,
    stage: Stage<T>,
    allowance: Allowance,
    /// How many of the request's last messages are bad replies and their repair prompts.
    repair_turns: usize,
    /// Why each earlier reply was asked for again.
    bad_replies: Vec<Failure>,
    /// A valid value that came with a remark. It is kept while the model is asked once more.
    remarked: Option<Extracted<T>>,
    sent_at: Option<Instant>,
    ledger: Ledger,
    prices: Option<Prices>,
    /// The modes that the provider is known to refuse for this output.
    refused_modes: Vec<Mode>,
}

enum Stage<T> {
    New,
    Asking(Request),
    Done(Result<Extracted<T>, Failure>),
}

impl<T: LlmOutput> Exchange<T> {
    /// Starts to extract a `T` from a text or a [`Document`](crate::Document), with the model that
    /// `info` describes.
    pub fn new(info: ModelInfo, document: impl IntoDocument) -> Self {
        Self::new_as(&OutputType::derived(), info, document)
    }

    /// As [`new`](Self::new), for a type that is known only at run time.
    pub fn new_as(ty: &OutputType<T>, info: ModelInfo, document: impl IntoDocument) -> Self {
        let document = document.into_document();
        let exchange = Self::with(info, Arc::default(), ty.one.clone(), Input::of(&document));
        document.0.instructions.into_iter().fold(exchange, Self::instructions)
    }

    pub(crate) fn with(
        info: ModelInfo,
        settings: Arc<Settings>,
        output: SharedOutput<T>,
        input: Input,
    ) -> Self {
        Self {
            info,
            settings,
            output,
            input,
            against: None,
            stage: Stage::New,
            allowance: Allowance::default(),
            repair_turns: 0,
            bad_replies: Vec::new(),
            remarked: None,
            sent_at: None,
            ledger: Ledger::default(),
            prices: None,
            refused_modes: Vec::new(),
        }
    }

    setters!();
    input_setters!();

    /// Adds a worked example, which the model sees as an earlier turn and its answer.
    pub fn example(mut self, document: impl Into<String>, answer: &T) -> Self
    where
        T: serde::Serialize,
    {
        self.settings().examples.push(Example::new::<T>(document.into(), answer));
        self
    }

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
            let prepared = self.input.prepare_for(&self.info);
            self.against = self.against().map(Arc::new);
            let mode = self.settings.mode.or(self.info.modes.first().copied());
            self.stage = match prepared.and_then(|()| self.open(mode.unwrap_or(Mode::Prompt))) {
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
        let Some(request) = self.request() else { return };
        let mut attempt = Attempt::new(self.model_name(), request, &answer, self.prices, false);
        attempt.latency = self.sent_at.take().map(|at| at.elapsed()).unwrap_or_default();
        if let Some(judged) = self.judge(answer) {
            let outcome = judged.map_or_else(|outcome| outcome, |turn| self.settle(turn));
            self.ledger.enter_attempt(Attempt { outcome, ..attempt });
        }
    }

    /// The attempts so far.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The value, or the last reply's failure. If a request is still waiting for its answer, this
    /// is a `provider` failure.
    pub fn finish(self) -> Result<Extracted<T>, Failure> {
        let (kept, output) = (self.settings.kept_doubts(), self.output.clone());
        self.into_result()?.unless_doubted(kept, output.expected().described())
    }

    /// As [`finish`](Self::finish), with every doubt kept.
    pub(crate) fn into_result(mut self) -> Result<Extracted<T>, Failure> {
        let failure = match self.stage {
            // If the second reply was invalid, the first value stands, with its remark.
            Stage::Done(Err(failure))
                if failure.kind().is_repairable()
                    && let Some(first) = self.remarked.take() =>
            {
                return Ok(first.with_ledger(self.ledger));
            }
            Stage::Done(Ok(extracted)) => return Ok(extracted.with_ledger(self.ledger)),
            // We cannot know whether this model takes images, and the server's error may not name
            // that as the cause.
            Stage::Done(Err(failure))
                if self.input.pictures.unread_page.is_some()
                    && self.info.sees_images.is_none()
                    && failure.model_error().is_some() =>
            {
                failure
                    .reworded(|cause| format!("{cause}. If the model cannot see, {SIGHT_ADVICE}"))
            }
            Stage::Done(Err(failure)) => failure,
            _ => {
                Failure::new(FailureKind::Provider, "the exchange ended with a request unanswered")
            }
        };
        let failure = self.bad_replies.pop().into_iter().fold(failure, Failure::or_reply_of);
        Err(failure.with_ledger(self.ledger))
    }

    pub(crate) fn request(&self) -> Option<&Request> {
        match &self.stage {
            Stage::Asking(request) => Some(request),
            _ => None,
        }
    }

    fn settings(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.settings)
    }

    fn input(&mut self) -> &mut Input {
        &mut self.input
    }

    fn cap(&self) -> u32 {
        self.settings.cap(&self.info)
    }

    fn model_name(&self) -> String {
        format!("{}/{}", self.info.provider, self.info.name)
    }
}

/// What a plan needs beyond the public methods.
#[cfg(feature = "runtime")]
impl<T> Exchange<T> {
    /// Skips the modes that the provider refused in earlier exchanges.
    pub(crate) fn avoiding(self, refused_modes: Vec<Mode>) -> Self {
        Self { refused_modes, ..self }
    }

    pub(crate) fn refused_modes(&self) -> &[Mode] {
        &self.refused_modes
    }

    pub(crate) fn take_step_downs(&mut self) -> Vec<crate::ledger::StepDown> {
        std::mem::take(&mut self.ledger).step_downs().to_vec()
    }

    /// Ends the exchange in place of sending its request.
    pub(crate) fn abort(&mut self, failure: Failure) {
        self.stage = Stage::Done(Err(failure));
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
