//! Asks again for a list that came with a remark, which may say that the list is not whole.

use crate::report::{Doubt, DoubtKind};
use crate::text::excerpt;

/// What to tell the model, if one of the `doubts` is a remark.
pub(super) fn prompt(doubts: &[Doubt]) -> Option<String> {
    let remark = doubts.iter().find(|doubt| doubt.kind() == DoubtKind::Remark)?;
    Some(format!(
        "Your reply holds more than the answer.\n- {}\nReply with the whole answer, with every \
         item of each list, and nothing else. Keep what was right.",
        excerpt(remark.message(), 600)
    ))
}
