//! A long text as a document of a batch.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{ExtractLong, Plan};
use crate::extracted::Extracted;
use crate::extractor::Extractor;
use crate::extractor::batch::Chunked;
use crate::failure::Failure;
use crate::output::LlmOutput;

impl<'a, T: LlmOutput> Chunked<'a, T> for ExtractLong<'a, T> {
    fn parts(&mut self) -> (&mut Extractor, &mut Plan) {
        (&mut self.extractor, &mut self.plan)
    }

    fn judge(&self, value: Extracted<T>) -> Result<Extracted<T>, Failure> {
        value.under_rules(&self.rules)
    }

    fn start(self: Box<Self>) -> BoxFuture<'a, Result<Extracted<T>, Failure>> {
        self.run().boxed()
    }
}
