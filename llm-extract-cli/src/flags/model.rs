//! Which models are asked, what they cost, and how fast they may be asked.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use llm_extract::providers::{self, HttpModel};
use llm_extract::{Extractor, Model, Prices};

const EMBEDDED: &str = "local/ibm-granite/granite-3.3-2b-instruct";

#[derive(clap::Args)]
#[command(next_help_heading = "Models and limits")]
pub struct Models {
    /// The model. A build with the `local` feature has a small one that needs no key
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// The model's prices for a million tokens, such as 3,15. Those of reading and of writing its
    /// cache may follow
    #[arg(long, value_name = "INPUT,OUTPUT", value_parser = prices)]
    prices: Option<Prices>,
    /// Ask this model too, and doubt each field on which it differs
    #[arg(long, value_name = "PROVIDER/MODEL")]
    second_opinion: Option<String>,
    /// That model's prices
    #[arg(long, value_name = "INPUT,OUTPUT", value_parser = prices, requires = "second_opinion")]
    second_opinion_prices: Option<Prices>,
    /// Stop when this much is spent, in the currency of the prices
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "prices")]
    max_cost: Option<f64>,
    /// The most requests that are sent to the model in a minute
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<NonZeroU64>,
    /// The most tokens that the model takes and gives in a minute
    #[arg(long, value_name = "N")]
    tokens_per_minute: Option<NonZeroU64>,
    /// How long to wait for one reply from a server
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The longest text that the model takes in one call, if the provider's default does not suit it
    #[arg(long, value_name = "N")]
    max_input_chars: Option<NonZeroUsize>,
    /// Whether the model can see pictures, if its provider does not say
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    takes_images: Option<bool>,
}

impl Models {
    pub fn name(&self) -> Result<&str> {
        self.model.as_deref().or(cfg!(feature = "local").then_some(EMBEDDED)).context(
            "name a model, as in `--model ollama/llama3.2`, \
            or install with `--features local` for one that needs no key",
        )
    }

    pub fn extractor(&self, needs_keys: bool) -> Result<Extractor> {
        // Prices and rates belong to the model that was added last.
        let mut extractor = Extractor::new(self.connect(self.name()?, needs_keys)?);
        if let Some(prices) = self.prices {
            extractor = extractor.prices(prices);
        }
        if let Some(requests) = self.requests_per_minute {
            extractor = extractor.requests_per_minute(requests.get());
        }
        if let Some(tokens) = self.tokens_per_minute {
            extractor = extractor.tokens_per_minute(tokens.get());
        }
        if let Some(name) = &self.second_opinion {
            extractor = extractor.second_opinion(self.connect(name, needs_keys)?);
        }
        if let Some(prices) = self.second_opinion_prices {
            extractor = extractor.prices(prices);
        }
        if let Some(cost) = self.max_cost {
            ensure!(
                self.second_opinion.is_some() == self.second_opinion_prices.is_some(),
                "`--max-cost` needs `--second-opinion-prices` too"
            );
            extractor = extractor.cost_ceiling(cost);
        }
        Ok(extractor)
    }

    fn connect(&self, name: &str, needs_key: bool) -> Result<Box<dyn Model>> {
        let is_remote =
            |&(provider, model): &(&str, &str)| provider != "local" && !model.is_empty();
        let Some((provider, model)) = name.trim().split_once('/').filter(is_remote) else {
            return Ok(Box::new(providers::from_env(name)?));
        };
        let mut builder = HttpModel::builder(provider.parse()?, model);
        if !needs_key {
            builder = builder.api_key("");
        }
        if let Some(timeout) = self.timeout {
            builder = builder.timeout(timeout);
        }
        if let Some(chars) = self.max_input_chars {
            builder = builder.max_input_chars(chars.get());
        }
        if let Some(takes) = self.takes_images {
            builder = builder.takes_images(takes);
        }
        Ok(Box::new(builder.build()?))
    }
}

fn amount(text: &str) -> Result<f64> {
    let amount = text.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    amount.context("write a plain number that is not negative, such as 2.5")
}

fn prices(text: &str) -> Result<Prices> {
    let amounts: Vec<_> = text.split(',').map(amount).collect::<Result<_>>()?;
    match amounts[..] {
        [input, output] => Ok(Prices::per_million(input, output)),
        [input, output, read, write] => {
            Ok(Prices::per_million(input, output).cache_read(read).cache_write(write))
        }
        _ => anyhow::bail!("write two prices, such as 3,15, or four, such as 3,15,0.3,3.75"),
    }
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = amount(text)?;
    ensure!(seconds > 0.0 && seconds <= 86_400.0, "it must be more than 0, and at most a day");
    Ok(Duration::from_secs_f64(seconds))
}
