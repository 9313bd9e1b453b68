//! What the model is asked, and what it answers.

/// A conversation for the model to continue.
#[derive(Clone, Debug)]
pub struct Request {
    /// The turns so far, each with its text.
    pub turns: Vec<(Role, String)>,
    /// The format that the reply must have.
    pub format: Format,
    /// The most tokens that the reply may have.
    pub max_tokens: usize,
    /// With `None` or 0, the likeliest token is always chosen.
    pub temperature: Option<f64>,
    /// The seed for sampling.
    pub seed: Option<u32>,
    /// Whether to fill in [`Completion::logprobs`].
    pub logprobs: bool,
    /// Whether a download or a conversion shows its progress on standard error.
    pub show_progress: bool,
    /// Which optimisations to use. Turning one off is useful only to measure it.
    pub speed_ups: SpeedUps,
}

/// Who speaks in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The system prompt.
    System,
    /// The user.
    User,
    /// The model.
    Assistant,
}

/// The format that a reply must have. It is enforced during decoding.
#[derive(Clone, Debug)]
pub enum Format {
    /// Any text.
    Text,
    /// Any JSON object.
    Json,
    /// JSON that fits this JSON Schema, with keys in the schema's order.
    Schema(String),
}

/// Ways to save work that do not change which tokens are chosen.
#[derive(Clone, Copy, Debug)]
pub struct SpeedUps {
    /// Tokens that the grammar forces are added without sampling, and read in one pass.
    pub forced: bool,
    /// Speculative decoding: the next tokens are guessed from the prompt, and checked in the same
    /// pass.
    pub drafts: bool,
    /// Prefix caching: the start that a prompt shares with the previous conversation is not read
    /// again.
    pub reuse: bool,
}

impl SpeedUps {
    /// All of them.
    pub const ALL: Self = Self { forced: true, drafts: true, reuse: true };
}

/// What the model generated.
#[derive(Clone, Debug, Default)]
pub struct Completion {
    /// The reply.
    pub text: String,
    /// Whether the reply reached its cap or the end of the context before it was finished.
    pub is_cut_off: bool,
    /// Each token's bytes and log-probability, if they were asked for.
    ///
    /// A probability is computed over only the tokens that the format allows, and before the
    /// temperature is applied. So a token that the format forces has a log-probability of 0.
    pub logprobs: Vec<(Vec<u8>, f64)>,
    /// The tokens that it took.
    pub usage: Usage,
}

/// Counts of tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The whole prompt.
    pub prompt: usize,
    /// The start of the prompt that was not read again, since the last request had it too.
    pub reused: usize,
    /// The reply.
    pub output: usize,
}
