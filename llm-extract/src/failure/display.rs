//! A failure on one line, for a log.

use std::fmt;

use super::Failure;
use crate::text::Printable;

/// How many issues or doubts the line names.
const LISTED: usize = 3;

/// `{}` has the cause, with the path and code of each issue or doubt. It quotes neither the
/// document nor the reply, so it is safe to log. `{:#}` has the quotes too.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (details, quotes) = (&*self.0, f.alternate());
        write!(f, "{}: {}", self.code(), Printable(&details.message))?;
        if let Some(quote) = details.quote.as_ref().filter(|_| quotes) {
            write!(f, ": {}", Printable(quote))?;
        }
        let issues =
            details.issues.iter().map(|it| (&*it.path, &*it.code, it as &dyn fmt::Display));
        let doubts = self.doubts_at_fault();
        let doubts = doubts.iter().map(|it| (it.path(), it.code(), it as &dyn fmt::Display));
        let count = issues.len() + details.issues_dropped + doubts.len();
        for (index, (path, code, in_full)) in issues.chain(doubts).take(LISTED).enumerate() {
            f.write_str(if index == 0 { ": " } else { "; " })?;
            match path {
                _ if quotes => write!(f, "{in_full}")?,
                "" => write!(f, "({})", Printable(code))?,
                _ => write!(f, "{} ({})", Printable(path), Printable(code))?,
            }
        }
        match count.saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}

// The reply is left out: it may be huge, and `?` in `main` prints this.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Failure");
        debug.field("code", &self.code()).field("message", &self.full_message());
        match self.doubts_at_fault() {
            [] => debug.field("issues", &self.0.issues),
            doubts => debug.field("doubts", &doubts),
        }
        .finish_non_exhaustive()
    }
}
