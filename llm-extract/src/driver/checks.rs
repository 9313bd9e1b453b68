//! The user's checks of a valid value. They may do I/O, such as a look-up in a database.

use std::marker::PhantomData;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::plan::Objection;
use crate::report::Rejection;

/// An async closure or function that borrows a `T`, and whose future is `Send`.
///
/// `AsyncFn` cannot require a `Send` future. This trait is implemented for every closure and
/// function that qualifies, so you never need to implement it.
pub trait Verifier<'v, T: ?Sized + 'v, E>:
    FnOnce(&'v T) -> <Self as Verifier<'v, T, E>>::Future
{
    /// The future that the closure returns.
    type Future: Future<Output = Result<(), E>> + Send;
}

impl<'v, T: ?Sized + 'v, E, F, Fut> Verifier<'v, T, E> for F
where
    F: FnOnce(&'v T) -> Fut,
    Fut: Future<Output = Result<(), E>> + Send,
{
    type Future = Fut;
}

trait Check<T>: Send + Sync {
    fn run<'v>(&'v self, value: &'v T) -> BoxFuture<'v, Result<(), Objection>>;
}

/// Adapts a check on a `V` to a `T`. `view` borrows the `V` from the `T`, such as a slice from a
/// `Vec`.
struct Viewing<T, V: ?Sized, F, E> {
    view: fn(&T) -> &V,
    check: F,
    error: PhantomData<fn() -> E>,
}

impl<T, V: ?Sized, F, E: Into<Objection>> Check<T> for Viewing<T, V, F, E>
where
    F: for<'v> Verifier<'v, V, E> + Clone + Send + Sync,
{
    fn run<'v>(&'v self, value: &'v T) -> BoxFuture<'v, Result<(), Objection>> {
        // A clone is called, so that the future may own what the closure captured.
        let checking = (self.check.clone())((self.view)(value));
        Box::pin(async move { checking.await.map_err(Into::into) })
    }
}

/// The checks of one call, in the order in which they run.
pub(crate) struct Checks<'a, T> {
    all: Vec<Arc<dyn Check<T> + 'a>>,
    /// The index of the first business rule. The rules run last, and only on a value that the other
    /// checks have accepted.
    first_rule: usize,
}

impl<'a, T: Sync + 'static> Checks<'a, T> {
    pub fn add<V: ?Sized + 'static, E: Into<Objection> + 'a>(
        &mut self,
        view: fn(&T) -> &V,
        check: impl for<'v> Verifier<'v, V, E> + Clone + Send + Sync + 'a,
    ) {
        self.all.insert(self.first_rule, Arc::new(Viewing { view, check, error: PhantomData }));
        self.first_rule += 1;
    }

    pub fn add_rule(&mut self, rule: impl Fn(&T) -> Result<(), Rejection> + Send + Sync + 'a) {
        let rule = Arc::new(rule);
        let check = move |value: &T| std::future::ready(rule(value));
        self.all.push(Arc::new(Viewing { view: |value| value, check, error: PhantomData }));
    }
}

impl<T: Sync> Checks<'_, T> {
    pub async fn run(&self, value: &T) -> Vec<Objection> {
        let mut objections = Vec::<Objection>::new();
        for (index, check) in self.all.iter().enumerate() {
            let ends =
                if index < self.first_rule { Objection::is_final } else { Objection::is_refusal };
            if objections.iter().any(ends) {
                break;
            }
            objections.extend(check.run(value).await.err());
        }
        objections
    }
}

impl<T> Default for Checks<'_, T> {
    fn default() -> Self {
        Self { all: Vec::new(), first_rule: 0 }
    }
}

impl<T> Clone for Checks<'_, T> {
    fn clone(&self) -> Self {
        Self { all: self.all.clone(), first_rule: self.first_rule }
    }
}
