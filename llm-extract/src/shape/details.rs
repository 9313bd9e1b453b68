//! What is said of a field or type by expressions, which only run time can evaluate.

use std::fmt;

use serde::Serialize;

/// The rules and examples of one field or type.
#[derive(Default)]
pub struct Details {
    pub(crate) rules: Vec<Rule>,
    /// Rules on the value that this one is converted to, in words.
    pub(crate) later: Vec<String>,
    /// As JSON.
    pub(crate) examples: Vec<String>,
}

impl Details {
    pub fn rule(&mut self, rule: Rule) {
        self.rules.push(rule);
    }

    /// A rule on `subject` of the converted value. `unit` is what its length counts.
    pub fn later(&mut self, subject: &str, unit: &str, rule: Rule) {
        self.later.push(format!("once converted, {subject}{}", rule.words(unit)));
    }

    pub fn example(&mut self, example: &(impl Serialize + ?Sized)) {
        self.examples.extend(serde_json::to_string(example).ok());
    }
}

/// A `validate` rule, as far as a schema or a prompt can state it.
#[derive(Clone)]
pub enum Rule {
    MinLength(u64),
    MaxLength(u64),
    Min(Bound),
    Max(Bound),
    Above(Bound),
    Below(Bound),
    Email,
    Url,
    Pattern(String),
    Contains(&'static str),
    Lacks(&'static str),
    SameAs(&'static str),
    /// The `message` of a function's rule.
    Note(&'static str),
}

/// An end of a `range`, of any number type.
#[derive(Clone, Copy)]
pub enum Bound {
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Double(f64),
    #[cfg(feature = "decimal")]
    Decimal(rust_decimal::Decimal),
}

macro_rules! bounds {
    ($($variant:ident: $($from:ty)*;)*) => {$($(
        impl From<$from> for Bound {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value as _)
            }
        }
    )*)*};
}

bounds! {
    Signed: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize;
    Unsigned: u128;
    Single: f32;
    Double: f64;
}

#[cfg(feature = "decimal")]
impl From<rust_decimal::Decimal> for Bound {
    fn from(value: rust_decimal::Decimal) -> Self {
        Self::Decimal(value)
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(bound) => bound.fmt(f),
            Self::Unsigned(bound) => bound.fmt(f),
            Self::Single(bound) if bound.abs() >= 1e21 => write!(f, "{bound:e}"),
            Self::Double(bound) if bound.abs() >= 1e21 => write!(f, "{bound:e}"),
            Self::Single(bound) => bound.fmt(f),
            Self::Double(bound) => bound.fmt(f),
            #[cfg(feature = "decimal")]
            Self::Decimal(bound) => bound.fmt(f),
        }
    }
}

impl Rule {
    /// The rule in words. `unit` is what a length counts.
    pub(crate) fn words(&self, unit: &str) -> String {
        let count = |n: &u64| format!("{n} {unit}{}", if *n == 1 { "" } else { "s" });
        match self {
            Self::MinLength(min) => format!("at least {}", count(min)),
            Self::MaxLength(max) => format!("at most {}", count(max)),
            Self::Min(bound) => format!("at least {bound}"),
            Self::Max(bound) => format!("at most {bound}"),
            Self::Above(bound) => format!("more than {bound}"),
            Self::Below(bound) => format!("less than {bound}"),
            Self::Email => "an email address".to_owned(),
            Self::Url => "a URL".to_owned(),
            Self::Pattern(pattern) => format!("a match for the regex {pattern}"),
            Self::Contains(needle) => format!("a value that contains {needle:?}"),
            Self::Lacks(needle) => format!("a value that does not contain {needle:?}"),
            Self::SameAs(other) => format!("the same as {other:?}"),
            Self::Note(note) => (*note).to_owned(),
        }
    }
}
