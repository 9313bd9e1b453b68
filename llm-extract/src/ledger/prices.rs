//! Turns tokens into money, at the user's own prices.

use crate::protocol::Usage;

/// What a model charges for a million tokens, in any one currency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Prices {
    /// The prices of input and output tokens. Unless you set them, a read from the cache costs as
    /// much as input, and a write to it 1.25 times that, which is what providers charge for one.
    pub const fn per_million(input: f64, output: f64) -> Self {
        Self { input, output, cache_read: input, cache_write: input * 1.25 }
    }

    /// Sets the price of a million tokens read from the provider's cache.
    #[must_use]
    pub const fn cache_read(mut self, price: f64) -> Self {
        self.cache_read = price;
        self
    }

    /// Sets the price of a million tokens written to the provider's cache.
    #[must_use]
    pub const fn cache_write(mut self, price: f64) -> Self {
        self.cache_write = price;
        self
    }

    /// A negative or NaN price would let spending slip under a ceiling.
    pub(crate) fn are_valid(&self) -> bool {
        let prices = [self.input, self.output, self.cache_read, self.cache_write];
        prices.iter().all(|price| price.is_finite() && *price >= 0.0)
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn times(self, factor: f64) -> Self {
        let [input, output, cache_read, cache_write] =
            [self.input, self.output, self.cache_read, self.cache_write]
                .map(|price| price * factor);
        Self { input, output, cache_read, cache_write }
    }

    pub(crate) fn cost(&self, usage: Usage) -> f64 {
        let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
        let millionths = usage.input_tokens.saturating_sub(cached) as f64 * self.input
            + usage.cache_read_tokens as f64 * self.cache_read
            + usage.cache_write_tokens as f64 * self.cache_write
            + usage.output_tokens as f64 * self.output;
        millionths / 1e6
    }
}
