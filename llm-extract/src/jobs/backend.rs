//! Where a batch's jobs run.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use super::shards::Shards;
use crate::extractor::drive::Route;
use crate::ledger::Prices;
use crate::providers::{Engine, Lines};

/// What every provider's Batch API charges, as a share of its usual prices.
const BATCH_PRICE: f64 = 0.5;

pub(in crate::extractor::batch) enum Venue {
    Provider,
    /// A folder, and the most requests in a file.
    Shards(PathBuf, usize),
}

/// A venue that is ready for a model's jobs.
#[derive(Clone)]
pub(in crate::extractor::batch) struct Site {
    /// A job can be picked up only where it was sent.
    pub name: String,
    pub lines: Arc<dyn Lines>,
    pub engine: Arc<dyn Engine>,
    pub prices: Option<Prices>,
    pub waits_by_default: bool,
}

impl Venue {
    pub fn open(self, route: &Route) -> io::Result<Site> {
        let (model, api) = (route.name(), route.model.batch_api());
        let unsupported = |why| io::Error::new(ErrorKind::Unsupported, format!("{model} {why}"));
        match self {
            Self::Provider => {
                let api = api.and_then(|api| Some((api.lines, api.engine?)));
                let why = "has no Batch API: use `openai`, `azure`, `anthropic` or `gemini`";
                let (lines, engine) = api.ok_or_else(|| unsupported(why))?;
                let prices = route.prices.map(|prices| prices.times(BATCH_PRICE));
                Ok(Site { name: model, lines, engine, prices, waits_by_default: true })
            }
            Self::Shards(folder, requests) => {
                let why = "cannot be asked through shards, which hold Chat Completions: use `vllm`";
                let api = api.filter(|api| api.is_chat).ok_or_else(|| unsupported(why))?;
                Ok(Site {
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
