//! All the inputs and options of one extraction, and the code that runs it.

use std::sync::Arc;

use super::Extractor;
use crate::document::Document;
use crate::driver::{Checks, Driver, Store, Telemetry, Watcher};
use crate::exchange::{Input, Settings};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::Ledger;
use crate::output::{LlmOutput, SharedOutput};
use crate::plan::chunked::{ChunkedPlan, Chunking, Keys};
use crate::plan::{Basis, Candidate, Plan, Query, Question};
use crate::schema::Described;

/// How a document is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    Whole,
    List,
    Long,
}

pub(crate) struct Options<'a, T> {
    /// It has this call's settings, which start as those of the extractor that made the call.
    pub extractor: Extractor,
    pub output: SharedOutput<T>,
    pub document: Document,
    /// The attachments and earlier turns that the call adds to the document.
    pub shared: Input,
    pub checks: Checks<'a, T>,
    pub method: Method,
    pub chunking: Chunking,
    pub keys: Keys<'a, T>,
    /// Whether the first model's requests go to batch jobs.
    pub has_jobs: bool,
}

impl<'a, T: LlmOutput> Options<'a, T> {
    pub fn new(
        extractor: &Extractor,
        output: SharedOutput<T>,
        document: Document,
        method: Method,
    ) -> Self {
        let mut extractor = extractor.clone();
        if method != Method::Whole {
            extractor.settings().promises_whole_lists = true;
        }
        Self {
            extractor,
            output,
            document,
            shared: Input::default(),
            checks: Checks::default(),
            method,
            chunking: Chunking::new(method == Method::List),
            keys: Keys { already_used: None, unique: None },
            has_jobs: false,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.extractor.0.settings
    }

    pub fn described(&self) -> &Described {
        self.output.expected().described()
    }

    /// The document, with what the call adds to it.
    pub fn input(&self) -> Input {
        let mut input = Input::of(&self.document);
        input.attachments.extend_from_slice(&self.shared.attachments);
        input.history.clone_from(&self.shared.history);
        input
    }

    /// What a result depends on. `output` is the digest of the type, which a batch works out once.
    pub fn basis(&self, output: String) -> Basis {
        let reading = match self.method {
            Method::Whole => "whole",
            Method::List if self.keys.unique.is_some() => "as a list with `unique_by`",
            Method::List => "as a list",
            Method::Long => match self.chunking.best_passages {
                Some(count) => &format!("as a long text, by its {count} best passages a field"),
                None => "as a long text",
            },
        };
        let models: Vec<_> = self.extractor.0.routes.iter().map(|it| &it.candidate).collect();
        let basis = Basis::new(output, reading.to_owned(), &models, self.settings(), &self.shared);
        Basis { checked_documents: self.extractor.0.learning.digest(), ..basis }
    }

    pub fn plan(&self) -> Box<dyn Plan<T> + 'a> {
        let mut chunking = self.chunking.clone();
        let mut models: Vec<Candidate> =
            self.extractor.0.routes.iter().map(|route| route.candidate.clone()).collect();
        if self.has_jobs {
            // Each round must repeat the same requests, so a mode that was refused for another
            // document must not change them.
            models.iter_mut().for_each(|model| model.refused_modes = None);
            chunking.all_at_once();
        }
        let mut settings = self.extractor.0.settings.clone();
        for instructions in &self.document.0.instructions {
            Arc::make_mut(&mut settings).instructions.push(instructions.clone());
        }
        for example in self.nearest_examples() {
            Arc::make_mut(&mut settings).examples.push(example);
        }
        let (models, output) = (models.into(), self.output.clone());
        let query = Query { models, settings, output, input: self.input() };
        match self.method {
            Method::Whole => Box::new(Question::new(query)),
            _ => Box::new(ChunkedPlan::new(query, chunking, self.keys.clone())),
        }
    }

    /// Extracts the document with live replies.
    pub async fn run(self, watcher: Option<Watcher>) -> Result<Extracted<T>, Failure> {
        let result = self.run_with(None, watcher, &mut Ledger::default()).await;
        result.unwrap_or_else(|| Err(crate::plan::unfinished()))
    }

    /// Extracts the document. It gives `None` if the `store` has sent a request to a batch job.
    /// What is spent goes to `ledger`, and from there into the result.
    pub async fn run_with(
        &self,
        store: Option<&mut dyn Store>,
        watcher: Option<Watcher>,
        ledger: &mut Ledger,
    ) -> Option<Result<Extracted<T>, Failure>> {
        let config = &*self.extractor.0;
        let telemetry = &Telemetry::start(self.described(), &config.caller, config.record_content);
        if let Err(failure) = self.check_learning() {
            let result = Err(failure);
            telemetry.finish(&result);
            return Some(result);
        }
        let (routes, ceilings) = (&config.routes[..], &config.ceilings);
        let store = store.map(|store| store as &mut dyn Store);
        let driver = Driver { routes, ceilings, telemetry, store, watcher, ledger };
        let result = match driver.run(self.plan(), &self.checks).await? {
            Ok(extracted) => self.conclude(extracted.with_ledger(std::mem::take(ledger))),
            Err(failure) => Err(failure.with_ledger(std::mem::take(ledger))),
        };
        telemetry.finish(&result);
        Some(result)
    }

    /// The last step for every value that has passed its checks, new or read from a journal.
    pub fn conclude(&self, mut extracted: Extracted<T>) -> Result<Extracted<T>, Failure> {
        self.judge(&mut extracted)?;
        extracted.unless_doubted(self.settings().kept_doubts(), self.described())
    }
}

impl<T> Clone for Options<'_, T> {
    fn clone(&self) -> Self {
        Self {
            extractor: self.extractor.clone(),
            output: self.output.clone(),
            document: self.document.clone(),
            shared: self.shared.clone(),
            checks: self.checks.clone(),
            chunking: self.chunking.clone(),
            keys: self.keys.clone(),
            ..*self
        }
    }
}
