//! What goes on beside a batch while it waits for replies.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use llm_extract::Tally;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::lock;
use super::printer::Printer;

const INTERVAL: Duration = Duration::from_millis(100);

/// The status with which a shell reports a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Runs `work`, and reports on the batch jobs that it waits for. If the user interrupts it,
/// prints every result that was paid for, and exits.
pub fn during<T>(
    printer: &Mutex<Printer>,
    tally: &Tally,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // A second signal ends the process at once, in case standard output is blocked.
        signal_hook::flag::register_conditional_shutdown(
            signal,
            INTERRUPTED,
            is_interrupted.clone(),
        )?;
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        scope.spawn(move || {
            let mut reported = Vec::new();
            while finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let jobs = tally.summary().jobs;
                for job in jobs.iter().filter(|job| !reported.contains(*job)) {
                    let done = job.done.map_or_else(String::new, |done| format!("{done} done of "));
                    let state = match &job.error {
                        Some(error) => format!("{error}; trying again"),
                        None => format!("{done}{} requests", job.requests),
                    };
                    lock(printer).note(&format!("waiting for the batch job {}: {state}", job.id));
                }
                reported = jobs;
                if is_interrupted.load(Ordering::SeqCst) {
                    let mut printer = lock(printer);
                    printer.finish(Some("it was interrupted")).ok();
                    printer.note(&format!("interrupted: {}", tally.summary()));
                    std::process::exit(INTERRUPTED);
                }
            }
        });
        work()
    })
}
