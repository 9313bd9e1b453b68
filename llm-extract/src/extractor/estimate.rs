//! What an extraction would take, worked out with no request.

use serde::Serialize;

use super::options::{Method, Options};
use crate::failure::Failure;
use crate::ledger::estimate;
use crate::output::LlmOutput;
use crate::plan::{Role, Step, Steps};
use crate::protocol::Usage;
use crate::schema::Form;

/// What extracting would take if no reply needed a re-ask. Tokens count at three bytes each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The calls: one for each chunk, and as many again for each second opinion.
    pub calls: usize,
    /// Their tokens. The output is a rough guess that leaves out hidden reasoning. One value is
    /// assumed to be as long as its type's description, and a list as long as its text.
    pub usage: Usage,
    /// What those tokens cost, or `None` if a model has no [`Prices`](crate::Prices).
    pub cost: Option<f64>,
}

/// No call, at no cost.
impl Default for Estimate {
    fn default() -> Self {
        Self { calls: 0, usage: Usage::default(), cost: Some(0.0) }
    }
}

impl std::ops::AddAssign for Estimate {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.usage = self.usage.plus(more.usage);
        self.cost = self.cost.zip(more.cost).map(|(cost, more)| cost + more);
    }
}

impl<T: LlmOutput> Options<'_, T> {
    /// `price_factor` applies to the first model's prices.
    pub fn estimate(mut self, price_factor: f64) -> Result<Estimate, Failure> {
        self.chunking.all_at_once();
        let (mut plan, mut steps) = (self.plan(), Steps::default());
        plan.start(&mut steps);
        let (description, mut total) = (self.described().prompt(Form::Free), Estimate::default());
        while let Some(step) = steps.pop() {
            let Step::Ask(ask) = step else { continue };
            let last_turn = ask.request.messages.last().map(|turn| turn.text()).unwrap_or_default();
            let reply = if self.method == Method::List { &*last_turn } else { &*description };
            let mut usage = estimate(&ask.request, reply);
            usage.output_tokens = usage.output_tokens.min(ask.request.max_output_tokens.into());
            for route in self.extractor.0.routes.iter().filter(|it| it.role() != Role::Fallback) {
                let factor = if route.role() == Role::First { price_factor } else { 1.0 };
                let cost = route.prices.map(|prices| prices.cost(usage) * factor);
                total += Estimate { calls: 1, usage, cost };
            }
        }
        // A plan that asks nothing has its result already: an empty list, or a failure.
        if total.calls == 0 && plan.unchecked().is_none() {
            plan.finish()?;
        }
        Ok(total)
    }
}
