//! Shows a long step on standard error.

use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};

/// Prints a line with the size, and returns a bar. The line is for logs, where no bar is drawn.
pub(crate) fn begin(is_shown: bool, verb: &str, bytes: u64, what: &str) -> ProgressBar {
    if !is_shown {
        return ProgressBar::hidden();
    }
    eprintln!("{verb} {}: {what}", DecimalBytes(bytes));
    let style = ProgressStyle::with_template(
        "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
    );
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear)
}
