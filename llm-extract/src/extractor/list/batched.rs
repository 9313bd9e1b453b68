//! A list as a document of a batch.

use std::collections::HashSet;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::ExtractList;
use super::gathered::Joined;
use crate::extracted::Extracted;
use crate::extractor::Extractor;
use crate::extractor::batch::Chunked;
use crate::extractor::drive::Watcher;
use crate::extractor::long::Plan;
use crate::failure::Failure;
use crate::output::LlmOutput;

impl<'a, T: LlmOutput> Chunked<'a, Vec<T>> for ExtractList<'a, T> {
    fn parts(&mut self) -> (&mut Extractor, &mut Plan) {
        (&mut self.extractor, &mut self.plan)
    }

    fn judge(&self, mut list: Extracted<Vec<T>>) -> Result<Extracted<Vec<T>>, Failure> {
        if let Some(key) = &self.unique {
            let (is_checked, mut seen, mut joined) =
                (list.grounding.is_checked(), HashSet::new(), Joined::new());
            joined.add(list, |_, item| seen.insert(key(item)));
            list = joined.finish(is_checked, Vec::new());
        }
        list.under_rules(&self.rules)
    }

    fn start(self: Box<Self>) -> BoxFuture<'a, Result<Extracted<Vec<T>>, Failure>> {
        self.run(Watcher::default()).boxed()
    }
}
