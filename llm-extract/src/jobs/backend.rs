//! Where a batch's jobs run.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use super::shards::Shards;
use crate::driver::Route;
use crate::ledger::Prices;
use crate::providers::{Engine, Lines};

/// What every provider's Batch API charges, as a share of its usual prices.
const BATCH_PRICE: f64 = 0.5;

pub(crate) enum Destination {
    Provider,
    /// A folder, and the most requests in a file.
    Shards(PathBuf, usize),
}

/// A batch backend (a provider's API or a folder of shards), bound to one model.
#[derive(Clone)]
pub(crate) struct Backend {
    /// Identifies the backend. A later run can resume a job only at the backend that it was sent
    /// to.
    pub name: String,
    pub lines: Arc<dyn Lines>,
    pub engine: Arc<dyn Engine>,
    pub prices: Option<Prices>,
    pub waits_by_default: bool,
}

impl Destination {
    /// What a request costs there, as a share of the model's usual prices.
    pub fn price_factor(&self) -> f64 {
        if matches!(self, Self::Provider) { BATCH_PRICE } else { 1.0 }
    }

    pub fn open(self, route: &Route) -> io::Result<Backend> {
        let (model, api) = (route.name(), route.model.batch_api());
        let unsupported = |why| io::Error::new(ErrorKind::Unsupported, format!("{model} {why}"));
        match self {
            Self::Provider => {
                let api = api.and_then(|api| Some((api.lines, api.engine?)));
                let why = "has no Batch API: use `openai`, `azure`, `anthropic` or `gemini`";
                let (lines, engine) = api.ok_or_else(|| unsupported(why))?;
                let prices = route.prices.map(|prices| prices.times(BATCH_PRICE));
                Ok(Backend { name: model, lines, engine, prices, waits_by_default: true })
            }
            Self::Shards(folder, requests) => {
                let why = "cannot be asked through shards, which hold Chat Completions: use `vllm`";
                let api = api.filter(|api| api.is_chat).ok_or_else(|| unsupported(why))?;
                Ok(Backend {
                    name: format!("shards for {model}"),
                    lines: api.lines,
                    engine: Arc::new(Shards::open(&folder, requests)?),
                    prices: route.prices,
                    waits_by_default: false,
                })
            }
        }
    }
}
