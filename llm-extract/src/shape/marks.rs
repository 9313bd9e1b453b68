//! A value's marks: its `grounded` and `compare` settings, from attributes or from a JSON Schema.

/// How a value is checked against the document, and whether it is compared with other readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marks {
    /// Its strings and numbers must occur in the document.
    pub is_copied: bool,
    /// It is asked for as `{"quote": …, "value": …}`, and the quote must occur in the document.
    pub is_quoted: bool,
    /// A value that is not found in the document gives a doubt, and not an issue.
    pub is_soft: bool,
    /// Its numbers are the printed ones times ten to this power: 2 for an amount in cents.
    pub decimals: u32,
    /// False for a value that second opinions and scores leave out, such as free reasoning.
    pub is_compared: bool,
}

impl Marks {
    pub const NONE: Self =
        Self { is_copied: false, is_quoted: false, is_soft: false, decimals: 0, is_compared: true };

    pub(crate) fn is_grounded(self) -> bool {
        self.is_copied || self.is_quoted
    }

    /// Combines two sets of marks. The result is soft only if neither is strictly grounded.
    pub(crate) fn and(self, other: Self) -> Self {
        let is_strict = |marks: Self| marks.is_grounded() && !marks.is_soft;
        Self {
            is_copied: self.is_copied || other.is_copied,
            is_quoted: self.is_quoted || other.is_quoted,
            is_soft: (self.is_soft || other.is_soft) && !is_strict(self) && !is_strict(other),
            decimals: self.decimals.max(other.decimals),
            is_compared: self.is_compared && other.is_compared,
        }
    }
}
