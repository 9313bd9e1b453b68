//! Runs a batch over the checked documents, and makes a calibration of its results.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::pin::Pin;

use futures_util::StreamExt;

use super::{Batch, BatchResult};
use crate::document::Document;
use crate::extracted::Extracted;
use crate::extractor::{Extractor, Feed, block_on};
use crate::failure::Failure;
use crate::learning::{Calibration, Trial};
use crate::output::{LlmOutput, OutputType};
use crate::report::FailureKind;
use crate::scoring::Answer;

/// A calibration that is yet to be made, from [`Extractor::calibrate`]. Await it.
#[must_use = "nothing is sent until this is awaited"]
pub struct Calibrate<'a, T> {
    batch: Batch<'a, T>,
    precision: f64,
    journal: Option<PathBuf>,
}

impl Extractor {
    /// Runs the model on each of the checked documents from [`learn_from`](Self::learn_from), and
    /// finds the lowest confidence at which, with 95% confidence, `precision` of the fields are
    /// right. Each document's examples and confidences come from the others.
    ///
    /// If the precision cannot be shown, the [`Calibration`] has no threshold, and says what is
    /// missing. It fails if the model did not answer for every document.
    pub fn calibrate<'a, T: LlmOutput>(&self, precision: f64) -> Calibrate<'a, T> {
        self.calibrate_as(&OutputType::derived(), precision)
    }

    /// As [`calibrate`](Self::calibrate), for a type that is known at run time.
    pub fn calibrate_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        precision: f64,
    ) -> Calibrate<'a, T> {
        let sample = self.0.learning.learner.as_ref().map(|learner| learner.labelled.sample());
        self.batch_as(ty, sample.unwrap_or_default()).calibrate(precision)
    }
}

impl<'a, T: LlmOutput> Batch<'a, T> {
    /// As [`Extractor::calibrate`], with this batch's options and its way of reading, such as lists.
    /// Its documents must be those of [`Labelled::sample`](crate::Labelled::sample), or a random
    /// part of them.
    pub fn calibrate(mut self, precision: f64) -> Calibrate<'a, T> {
        self.options.extractor.config().learning.calibrated = None;
        self.way.keeps_failures = true;
        Calibrate { batch: self, precision, journal: None }
    }
}

fn refusal(message: impl Into<String>) -> Failure {
    Failure::new(FailureKind::InvalidRequest, message.into())
}

impl<T: LlmOutput> Calibrate<'_, T> {
    /// Keeps each result in a journal. A run that was stopped then goes on, and another precision
    /// can be tried with no call.
    pub fn journal(mut self, path: impl Into<PathBuf>) -> Self {
        self.journal = Some(path.into());
        self
    }

    /// Runs it with no async runtime.
    ///
    /// # Errors
    ///
    /// As when it is awaited.
    pub fn blocking(self) -> Result<Calibration, Failure> {
        block_on(self.run())?
    }

    async fn run(self) -> Result<Calibration, Failure> {
        let Self { batch, precision, journal } = self;
        if !(precision > 0.0 && precision < 1.0) {
            return Err(refusal(format!(
                "the precision is {precision}: give a share below 1, such as 0.99"
            )));
        }
        let options = (batch.way.configure)(batch.options.clone());
        let lessons = options.lessons()?;
        let lessons = lessons.ok_or_else(|| {
            refusal("calibrating needs checked documents: call `learn_from` first")
        })?;
        let batch = batch.only(lessons.sample_ids());
        let (tally, mut answers) = (batch.tally(), Vec::new());
        let mut results = match &journal {
            Some(path) => batch.resume(path).map_err(|error| refusal(error.to_string()))?,
            None => Feed::new(batch.stream().map(Ok)),
        };
        // The remaining documents are still run, so that their results are in the journal next
        // time.
        let mut missing = None;
        while let Some(done) = results.next().await {
            let done = done.map_err(|error| {
                error.downcast().unwrap_or_else(|error| refusal(error.to_string()))
            })?;
            if done.outdated {
                return Err(refusal(
                    "a result from another type, model or prompt is no evidence: redo it, or use a new journal",
                ));
            }
            answers.push(done.answer());
            if let Err(failure) = done.result
                && (is_no_answer(&failure) || tally.summary().stopped.is_some())
            {
                missing = Some(failure);
            }
        }
        match missing {
            Some(failure) => Err(failure),
            None => {
                let trial = Trial {
                    binding: options.binding(),
                    schema: &options.described().graph,
                    answers,
                };
                lessons.calibrate(trial, precision)
            }
        }
    }
}

impl<T> Batch<'_, T> {
    /// Keeps one document for each of `ids`.
    fn only(mut self, mut ids: HashSet<String>) -> Self {
        let is_kept = move |it: &Document| std::future::ready(ids.remove(it.id()));
        self.way.documents.0 = self.way.documents.0.filter(is_kept).boxed();
        self
    }
}

/// Whether a failure says nothing of how well the model reads the document.
fn is_no_answer(failure: &Failure) -> bool {
    use FailureKind::{CheckError, InvalidRequest, Provider};
    matches!(failure.kind(), Provider | CheckError | InvalidRequest)
}

impl<'a, T: LlmOutput> IntoFuture for Calibrate<'a, T> {
    type Output = Result<Calibration, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

impl<T> fmt::Debug for Calibrate<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Calibrate").field("precision", &self.precision).finish_non_exhaustive()
    }
}

impl<T> BatchResult<T> {
    /// The result in the form that [`Score`](crate::scoring::Score) takes. A `doubted` failure gives
    /// its value with its doubts.
    pub fn answer(&self) -> Answer {
        fn of<T>(id: &str, found: &Extracted<T>) -> Answer {
            let mut answer = Answer::new(id, serde_json::to_value(&found.tree).ok());
            answer.doubts = found.doubts.iter().map(|doubt| doubt.path().to_owned()).collect();
            answer.confidence = found.confidence.clone().into_iter().collect();
            answer
        }
        let mut answer = match &self.result {
            Ok(extracted) => of(&self.id, extracted),
            Err(failure) => {
                match failure.withheld().filter(|_| failure.kind() == FailureKind::Doubted) {
                    Some(withheld) => of(&self.id, withheld),
                    None => Answer::new(&self.id, None),
                }
            }
        };
        answer.calls = self.ledger().calls();
        answer
    }
}
