//! Brings checked documents into an extraction: examples before it, and confidences after it.

use std::sync::Arc;

use super::{Extraction, Extractor, Method, Options};
use crate::exchange::Example;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::learning::{
    Binding, Calibrated, Calibration, Circumstances, Labelled, Learner, Lessons,
};
use crate::ledger::{Attempt, Outcome};
use crate::output::LlmOutput;
use crate::plan::{Role, sha256};
use crate::report::DoubtKind;

const BYTES_PER_TOKEN: usize = 3;
const DEFAULT_EXAMPLE_TOKENS: usize = 2_000;

/// What an extractor knows of checked documents.
#[derive(Clone, Default)]
pub(crate) struct Learning {
    pub learner: Option<Arc<Learner>>,
    pub calibrated: Option<Arc<Calibrated>>,
    example_tokens: Option<usize>,
}

impl Learning {
    /// A digest of the checked documents, and of how many of them are shown.
    pub fn digest(&self) -> Option<String> {
        let digest = &self.learner.as_ref()?.digest;
        Some(
            self.example_tokens
                .map_or_else(|| digest.clone(), |it| sha256(&format!("{digest} {it}"))),
        )
    }
}

impl Extractor {
    /// Learns from checked documents. Each document is then sent with the most similar of them as
    /// examples, and each field of its result has a [confidence](Extracted::confidence). It costs
    /// no further call, and the language model is not trained.
    ///
    /// The first extraction of each type fits a small model on them, which blocks its thread for a
    /// moment. A checked document that does not fit the type is skipped, with a warning in the log.
    pub fn learn_from(mut self, labelled: Labelled) -> Self {
        self.settings().token_probabilities = true;
        self.config().learning.learner = Some(Arc::new(Learner::new(labelled)));
        self
    }

    /// Sets about how many tokens the examples from [`learn_from`](Self::learn_from) may take. With
    /// 0 there are only confidences. The default is 2,000, or less for a model with a small context.
    pub fn example_tokens(mut self, tokens: usize) -> Self {
        self.config().learning.example_tokens = Some(tokens);
        self
    }

    /// Gives an `unsure` doubt to each field whose confidence is below the calibration's threshold.
    ///
    /// It needs [`learn_from`](Self::learn_from). An extraction fails as `invalid_request`, with no
    /// call, if its type, model, prompt or checked documents are not those of the calibration.
    pub fn calibration(mut self, calibration: Calibration) -> Self {
        self.config().learning.calibrated = Some(Arc::new(Calibrated::new(calibration)));
        self
    }

    /// A warning, if the share of unsure fields in the results so far is far from that of the
    /// [`calibration`](Self::calibration). The documents may then be unlike the checked ones. The
    /// same warning is logged once.
    pub fn drift(&self) -> Option<String> {
        self.0.learning.calibrated.as_ref()?.drift()
    }
}

impl<T: LlmOutput, W> Extraction<'_, T, W> {
    /// The id of each checked document that is skipped for this type, with the reason. It makes no
    /// call.
    ///
    /// # Errors
    ///
    /// If none of the checked documents can be used, or the calibration does not apply. The
    /// extraction would fail in the same way.
    pub fn skipped_labels(&self) -> Result<Vec<(String, String)>, Failure> {
        self.options.check_learning()?;
        Ok(self.options.lessons()?.map(|lessons| lessons.skipped.clone()).unwrap_or_default())
    }
}

impl<T: LlmOutput> Options<'_, T> {
    fn learning(&self) -> &Learning {
        &self.extractor.0.learning
    }

    pub fn lessons(&self) -> Result<Option<Arc<Lessons>>, Failure> {
        let lessons = |learner: &Arc<Learner>| {
            learner.lessons(&*self.output, &self.settings().stored_parser())
        };
        self.learning().learner.as_ref().map(lessons).transpose()
    }

    /// What a calibration is bound to.
    pub fn binding(&self) -> Binding {
        let (basis, settings) =
            (self.basis(sha256(&self.described().fingerprint())), self.settings());
        let fallbacks = basis.fallbacks.iter().map(|model| format!(", or else {model}"));
        let opinions = basis.second_opinions.iter().map(|model| format!(", checked by {model}"));
        // Sampling settings can change the error rate, so they invalidate a calibration, although
        // they do not invalidate a journal's results.
        let sampling =
            (settings.temperature, settings.reasoning_effort, settings.mode, &basis.model_settings);
        let prompt = serde_json::json!((&basis.prompt, self.example_bytes(), sampling));
        Binding {
            models: [basis.model.clone()].into_iter().chain(fallbacks).chain(opinions).collect(),
            prompt: sha256(&prompt.to_string()),
            labels: self
                .learning()
                .learner
                .as_ref()
                .map(|it| it.digest.clone())
                .unwrap_or_default(),
            output: basis.output,
            reading: basis.reading,
        }
    }

    fn threshold(&self) -> Result<Option<f64>, Failure> {
        let calibrated = self.learning().calibrated.as_ref();
        calibrated.map(|it| it.calibration.threshold_for(&self.binding())).transpose()
    }

    /// Fails before any call if the checked documents or the calibration cannot be used.
    pub fn check_learning(&self) -> Result<(), Failure> {
        self.threshold().and(self.lessons()).map(drop)
    }

    /// How many bytes the examples of one document may take.
    fn example_bytes(&self) -> usize {
        let room = self.extractor.0.routes[0].info().max_input_chars / 3;
        match self.learning().example_tokens {
            Some(tokens) => tokens.saturating_mul(BYTES_PER_TOKEN),
            None => room.min(DEFAULT_EXAMPLE_TOKENS * BYTES_PER_TOKEN),
        }
    }

    /// The checked documents that this document is shown.
    pub fn nearest_examples(&self) -> Vec<Example> {
        let Ok(Some(lessons)) = self.lessons() else { return Vec::new() };
        let budget = self.example_bytes();
        let shown = lessons.examples(self.document.id(), self.document.text(), budget).into_iter();
        shown.map(|it| Example::chosen(it.text, it.value, it.copied, self.described())).collect()
    }

    /// Gives a finished value its confidences, unless a journal has kept them, and its `unsure` doubts.
    pub fn judge(&self, extracted: &mut Extracted<T>) -> Result<(), Failure> {
        let (reply, count) = (extracted.reply.take(), extracted.doubts.len());
        // Drop stored `unsure` doubts, which came from an earlier run's calibration.
        extracted.doubts.retain(|doubt| doubt.kind() != DoubtKind::Unsure);
        if extracted.confidence.is_empty()
            && let Some(lessons) = self.lessons()?
        {
            let is_whole = self.method == Method::Whole;
            let was_refused =
                |it: &Attempt| matches!(it.outcome, Outcome::Failed(kind) if kind.is_repairable());
            let how = Circumstances {
                id: self.document.id(),
                text: self.document.text(),
                doubts: &extracted.doubts,
                has_second_opinion: self
                    .extractor
                    .0
                    .routes
                    .iter()
                    .any(|it| it.role() == Role::SecondOpinion),
                was_reasked: is_whole
                    && extracted
                        .ledger
                        .attempts()
                        .iter()
                        .any(|it| was_refused(it) && !it.is_second_opinion),
                reply: reply.as_deref().filter(|_| is_whole),
            };
            extracted.confidence =
                lessons.confidences(&self.described().graph, &extracted.tree, &how);
        }
        if let Some((calibrated, threshold)) =
            self.learning().calibrated.as_ref().zip(self.threshold()?)
            && let Some(lessons) = self.lessons()?
        {
            let unlabelled = lessons.unlabelled_paths(&self.described().graph, &extracted.tree);
            extracted.doubts.extend(calibrated.doubts(
                &extracted.confidence,
                threshold,
                &unlabelled,
            ));
        }
        if extracted.doubts.len() != count {
            extracted.ledger.count_doubts(extracted.doubts.len());
        }
        Ok(())
    }
}
