//! Runs the extractor's futures for callers that have no async runtime.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::failure::Failure;
use crate::report::FailureKind;

/// One runtime for the process, because pooled connections die with the runtime that opened them.
/// Its worker tends them between calls, and so notices when a server closes one.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).thread_name("llm-extract").enable_all().build()
});

pub(crate) fn block_on<F: Future>(future: F) -> Result<F::Output, Failure> {
    if Handle::try_current().is_ok() {
        let message = "a blocking call was made inside an async runtime, which it would stall: \
                       use `.await`, or `Handle::block_on` inside `spawn_blocking`";
        return Err(Failure::new(FailureKind::InvalidRequest, message));
    }
    match &*RUNTIME {
        Ok(runtime) => Ok(runtime.block_on(future)),
        Err(error) => {
            Err(Failure::new(FailureKind::Provider, format!("cannot start a runtime: {error}")))
        }
    }
}
