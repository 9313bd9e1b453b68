//! Describes the values to search for.

/// One string or number of a value, to be looked for.
#[derive(Clone, Debug)]
pub struct Sought<P> {
    /// Where it is in the value. The fields of one item are looked for near one another.
    pub path: P,
    /// The string, or the number's text.
    pub value: String,
    /// How `value` is matched.
    pub kind: SoughtKind,
}

/// How a value is matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SoughtKind {
    /// As whole words, in any case and spacing.
    Text,
    /// By value. It is given in JSON's syntax.
    Number,
    /// By value if it is a date or a time in ISO 8601, such as `2024-03-05`, and else as text.
    TextOrDate,
    /// As text, but the punctuation at its ends and the quotation marks around it may differ.
    Quote,
    /// As text, for an enum's label. It is a clean match only where the text gives it as a value,
    /// as in `Category: Other`. In a sentence, it gets a doubt.
    Label,
}

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step<'a> {
    /// To an object's field.
    Key(&'a str),
    /// To a list's item.
    Index(usize),
}

/// A path into a value, in the caller's own type.
pub trait Steps {
    /// The steps from the value's root.
    fn steps(&self) -> impl Iterator<Item = Step<'_>>;
}

impl Steps for Vec<Step<'_>> {
    fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.iter().copied()
    }
}
