//! One row of the table.

use std::fmt;

use llm_extract::Attempt;

#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    Right,
    /// A value that passed every check and is not the known answer.
    Wrong,
    Failed,
}

#[derive(Default)]
pub struct Tally {
    verdicts: [u32; 3],
    calls: u32,
    input_tokens: u64,
    output_tokens: u64,
}

impl Tally {
    pub fn add(&mut self, verdict: Verdict, attempts: &[Attempt]) {
        self.verdicts[verdict as usize] += 1;
        for attempt in attempts.iter().filter(|attempt| attempt.generated) {
            self.calls += 1;
            self.input_tokens += attempt.usage.input_tokens;
            self.output_tokens += attempt.usage.output_tokens;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdicts: [right, wrong, failed], calls, input_tokens, output_tokens } = self;
        write!(f, "{right} | {wrong} | {failed} | {calls} | {input_tokens} | {output_tokens}")
    }
}
