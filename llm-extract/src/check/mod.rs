//! Finds out what a model and its server can do, with a few tiny calls.

mod probes;
mod report;

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use probes::{Outcome, Probe};
pub use report::{Finding, ModelReport};

use crate::extractor::blocking::block_on;
use crate::failure::Failure;
use crate::protocol::{Mode, ModelError, ModelErrorKind, Usage};
use crate::providers::Model;

/// Tries a model's modes, schema features, attachments, streams, usage counts and token
/// probabilities, and compares what works with its [`ModelInfo`](crate::ModelInfo).
///
/// Await it, or call [`blocking`](Self::blocking). It sends no text of yours.
///
/// ```no_run
/// use llm_extract::{ModelCheck, providers};
///
/// let check = ModelCheck::new(providers::from_env("ollama/llama3.2")?);
/// println!("Making at most {} calls.", check.calls());
/// let report = check.blocking()?;
/// println!("{report}");
/// assert!(report.is_as_expected());
/// # Ok::<(), llm_extract::Failure>(())
/// ```
#[must_use = "a check does nothing until it is awaited, or `blocking` is called"]
pub struct ModelCheck {
    model: Arc<dyn Model>,
    probes: Vec<Probe>,
}

impl ModelCheck {
    /// Prepares the check. Nothing is sent yet.
    pub fn new(model: impl Model) -> Self {
        Self { probes: probes::for_model(&model.info()), model: Arc::new(model) }
    }

    /// The most calls that the check makes.
    pub fn calls(&self) -> usize {
        self.probes.iter().filter(|probe| probe.request.is_some()).count()
    }

    /// Runs the check without an async runtime.
    ///
    /// # Errors
    ///
    /// A failure of the first and plainest call, such as for a bad key or an unknown model. Later
    /// errors are findings.
    pub fn blocking(self) -> Result<ModelReport, Failure> {
        block_on(self.run())?
    }

    async fn run(self) -> Result<ModelReport, Failure> {
        let info = self.model.info();
        let mut report = ModelReport {
            model: format!("{}/{}", info.provider, info.name),
            findings: Vec::new(),
            calls: 0,
            usage: Usage::default(),
        };
        // The first mode in which a schema was followed. The schema's features are tried in it.
        let mut schema_mode = None::<Mode>;
        let mut longest_reply = 0;
        for mut probe in self.probes {
            let outcome = match &mut probe.request {
                None => Outcome::NotTried("the preset does not use it"),
                Some(_) if probe.needs_schemas && schema_mode.is_none() => {
                    Outcome::NotTried("no mode with a schema works")
                }
                Some(request) => {
                    if let Some(mode) = schema_mode.filter(|_| probe.needs_schemas) {
                        request.mode = mode;
                        request.max_output_tokens = cap(longest_reply, request.max_output_tokens);
                    }
                    let mut pieces = 0;
                    let answer = match probe.is_streamed {
                        true => self.model.stream(request, &mut |_| pieces += 1).await,
                        false => self.model.generate(request).await,
                    };
                    report.calls += 1;
                    let usage = answer.as_ref().map_or_else(|it| it.generated, |it| Some(it.usage));
                    let usage = usage.unwrap_or_default();
                    report.usage = report.usage.plus(usage);
                    longest_reply = longest_reply.max(usage.output_tokens);
                    match answer {
                        Ok(reply) => Outcome::Replied { reply, pieces },
                        Err(error) if report.calls == 1 => return Err(error.into()),
                        Err(error) => outcome_of(error),
                    }
                }
            };
            let findings = probe.judge(&outcome);
            let mode = probe.request.map(|request| request.mode).filter(|mode| mode.has_schema());
            if findings.iter().all(|finding| finding.works == Some(true)) {
                schema_mode = schema_mode.or(mode);
            }
            report.findings.extend(findings);
        }
        Ok(report)
    }
}

/// The cap for a probe whose schema forbids what its prompt asks for. A small model may then repeat
/// itself until the cap, so it gets no more room for hidden reasoning than its earlier replies suggest.
fn cap(longest_reply: u64, most: u32) -> u32 {
    match u32::try_from(longest_reply) {
        Ok(tokens @ 1..) => tokens.saturating_mul(4).max(400).min(most),
        _ => most,
    }
}

/// An overload, a rate limit or a lack of credit says nothing about the feature that was tried.
fn outcome_of(error: ModelError) -> Outcome {
    let is_unrelated = matches!(error.status, Some(401 | 402 | 429))
        || matches!(error.kind, ModelErrorKind::Config | ModelErrorKind::Filtered);
    // Self-hosted servers answer what they cannot do with a 500.
    let is_transient = error.kind == ModelErrorKind::Unavailable && error.status != Some(500);
    match is_unrelated || is_transient {
        true => Outcome::Unclear(error.to_string()),
        false => Outcome::Refused(error.to_string()),
    }
}

impl IntoFuture for ModelCheck {
    type Output = Result<ModelReport, Failure>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

impl fmt::Debug for ModelCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelCheck").field("model", &self.model.info()).finish_non_exhaustive()
    }
}
