//! What decoding needs of an inference engine.

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A neural network, with its state after the tokens that it has read.
pub(crate) trait Network {
    /// The tokens that it has read.
    fn tokens(&self) -> &[u32];

    /// Goes back to the state after the first `length` of them.
    fn rewind(&mut self, length: usize);

    /// Reads further tokens in one pass. For each of the last `outputs`, gives the logits of the
    /// token to follow. After an error, the state is as it was.
    fn read(&mut self, tokens: &[u32], outputs: usize) -> Result<Vec<Vec<f32>>>;
}
