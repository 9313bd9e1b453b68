//! Why a parse stopped.

/// Syntax that cannot be repaired unambiguously, and where it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The text ends inside a value. In a stream, more may come.
    Open,
    TooDeep,
    Value,
    Key,
    Colon,
    ListComma,
    ObjectComma,
    Number,
    Quote,
    MixedEscapes,
    CharacterCode,
    Surrogate,
    Elision,
    Call,
    Start,
    End,
}

impl Cause {
    pub fn at<T>(self, at: usize) -> Result<T, Fault> {
        Err(Fault { cause: self, at })
    }

    /// What should have come, in words that a model can act on.
    pub fn expected(self) -> &'static str {
        match self {
            Self::Open => "the rest of the value, with its closing quote and brackets",
            Self::TooDeep => "less nesting",
            Self::Value => "a JSON value: a quoted string, a number, true, false, null, { or [",
            Self::Key => "a key in double quotes",
            Self::Colon => "a colon after the key",
            Self::ListComma => "a comma or ]",
            Self::ObjectComma => "a comma or }",
            Self::Number => "a plain number, such as 1234.5",
            Self::Quote => "a closed string, with each quote inside it written as \\\"",
            Self::MixedEscapes => "each backslash in the string written as \\\\",
            Self::CharacterCode => "the character itself, or \\u and four hex digits",
            Self::Surrogate => "both halves of a \\u surrogate pair",
            Self::Elision => "all of the data, with nothing left out and no comment",
            Self::Call => "the answer as JSON, and not as a call in tags",
            Self::Start => "a whole value, from its first bracket",
            Self::End => "nothing after the value",
        }
    }
}
