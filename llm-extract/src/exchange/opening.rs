//! Chooses the mode, stepping down to a weaker one if necessary, and builds the first request.

use super::{Exchange, prompt};
use crate::failure::Failure;
use crate::ledger::StepDown;
use crate::output::LlmOutput;
use crate::protocol::{Mode, Request};
use crate::report::FailureKind;
use crate::schema::Schema;

impl<T: LlmOutput> Exchange<T> {
    /// The request with no repair turns, in `mode` or the strongest usable mode below it.
    pub(super) fn open(&mut self, mut mode: Mode) -> Result<Request, Failure> {
        if let Some(problem) = self.problem() {
            return Err(Failure::new(FailureKind::InvalidRequest, problem));
        }
        let schema = loop {
            match self.schema_for(mode) {
                Ok(schema) => break schema,
                Err(reason) => mode = self.step_down_from(mode, reason)?,
            }
        };
        let settings = &self.settings;
        let described = self.output.expected().described();
        let examples = settings.examples.iter().filter(|it| it.is_fixed && it.is_of(described));
        Ok(Request {
            system: prompt::system(described, settings, &self.info, mode)?,
            messages: prompt::turns(
                &*self.output,
                settings,
                &self.input,
                prompt::form(&self.info, mode),
            )?,
            mode,
            schema,
            max_output_tokens: self.cap(),
            temperature: settings.temperature,
            reasoning_effort: settings.reasoning_effort,
            seed: settings.seed,
            token_probabilities: settings.token_probabilities,
            // Each example is a document and its answer.
            cached_messages: (settings.cache_prompt == Some(true)).then(|| 2 * examples.count()),
        })
    }

    /// Records a step down from the mode `from`, and returns the weaker mode to use.
    pub(super) fn step_down_from(&mut self, from: Mode, reason: String) -> Result<Mode, Failure> {
        let model = self.model_name();
        if self.settings.forbid_step_down {
            let mode = from.code();
            let message = format!(
                "{model} cannot be asked in {mode} mode, and stepping down is forbidden: {reason}"
            );
            return Err(Failure::new(FailureKind::InvalidRequest, message));
        }
        // Skip tool mode, since a provider that refuses a native schema would refuse it as a strict
        // tool too.
        let has_json = from.has_schema() && self.info.modes.contains(&Mode::Json);
        let to = if has_json { Mode::Json } else { Mode::Prompt };
        self.ledger.enter_step_down(StepDown { model, from, to, reason });
        Ok(to)
    }

    /// The schema to send in `mode`, if it takes one, or why `mode` cannot be used.
    fn schema_for(&self, mode: Mode) -> Result<Option<Schema>, String> {
        if mode == Mode::Prompt {
            return Ok(None);
        }
        if !self.info.modes.contains(&mode) {
            return Err("the model has no such mode".to_owned());
        }
        let alike = |refused: &Mode| refused.has_schema() == mode.has_schema();
        if self.refused_modes.iter().any(alike) {
            return Err("the provider refused it for this type before".to_owned());
        }
        let schema =
            mode.has_schema().then(|| self.output.expected().described().schema(self.info.dialect));
        schema.transpose().map_err(|error| error.to_string())
    }

    /// A fault in the input or the settings that would make every request fail.
    fn problem(&self) -> Option<&str> {
        if self.input.is_empty() {
            Some("the input is empty, so the model could only invent an answer")
        } else if self.cap() == 0 {
            Some("`max_output_tokens` is 0")
        } else if self.settings.temperature.is_some_and(|t| !t.is_finite() || t < 0.0) {
            Some("the temperature is negative or not finite")
        } else if self.prices.is_some_and(|prices| !prices.are_valid()) {
            Some("a price is negative or not finite")
        } else {
            self.output.expected().described().setup_error()
        }
    }
}
