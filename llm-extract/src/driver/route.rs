//! A model, with the rate limits and prices that apply to its calls.

use std::sync::Arc;

use super::ceiling::Ceilings;
use super::limiter::{Limiter, Rate};
use crate::ledger::{Attempt, Prices};
use crate::plan::{Candidate, Role};
use crate::protocol::{ModelError, ModelInfo, Reply, Request};
use crate::providers::Model;

#[derive(Clone)]
pub(crate) struct Route {
    pub model: Arc<dyn Model>,
    /// What a plan knows of the model.
    pub candidate: Candidate,
    pub prices: Option<Prices>,
    pub rates: Vec<Arc<Rate>>,
    pub(super) limiter: Arc<Limiter>,
}

impl Route {
    pub fn new(model: impl Model, role: Role) -> Arc<Self> {
        let candidate = Candidate { info: model.info(), role, refused_modes: Some(Arc::default()) };
        let (prices, limiter, rates) = Default::default();
        Arc::new(Self { model: Arc::new(model), candidate, prices, limiter, rates })
    }

    pub fn info(&self) -> &ModelInfo {
        &self.candidate.info
    }

    pub fn role(&self) -> Role {
        self.candidate.role
    }

    /// The model's name, as `provider/model`.
    pub fn name(&self) -> String {
        self.candidate.name()
    }

    /// Builds the ledger entry for an answer from this model.
    pub fn attempt(
        &self,
        request: &Request,
        answer: &Result<Reply, ModelError>,
        prices: Option<Prices>,
        ceilings: &Ceilings,
    ) -> Attempt {
        let attempt = Attempt::new(self.name(), request, answer, prices, ceilings.count_tokens());
        Attempt { is_second_opinion: self.role() == Role::SecondOpinion, ..attempt }
    }
}
