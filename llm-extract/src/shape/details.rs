//! The rules and examples of a field or type. They are the user's expressions, so they cannot be
//! part of the constant shape, and are evaluated at run time.

use std::fmt;

use serde::Serialize;

pub(crate) const UNSET_REGEX: &str =
    "the regex of a `#[validate(regex(path = ...))]` is not set; set it first, or use a `LazyLock`";
pub(crate) const INVALID_REGEX: &str = "the pattern of a `#[schemars(regex(...))]` cannot be compiled; \
    write it without look-around or back-references";

/// The rules and examples of one field or type.
#[derive(Default)]
pub struct Details {
    pub(crate) rules: Vec<Rule>,
    /// Descriptions of the rules that apply only after `try_from` or `with` has converted the
    /// value.
    pub(crate) converted_rules: Vec<String>,
    pub(crate) examples: Vec<Example>,
    /// schemars' examples, as JSON. They may be of any type, so only those that fit are shown.
    pub(crate) samples: Vec<String>,
    /// schemars' `description`, which takes the place of the doc comment.
    pub(crate) description: Option<String>,
    pub(crate) title: String,
}

pub(crate) struct Example {
    pub json: String,
    pub read_back: ReadBack,
}

/// Reads an example's JSON as its field or type, and returns the error if that fails.
type ReadBack = fn(&str) -> Result<(), String>;

impl Details {
    pub(crate) fn of(fill: Option<fn(&mut Self)>) -> Self {
        let mut details = Self::default();
        fill.into_iter().for_each(|fill| fill(&mut details));
        details
    }

    pub fn rule(&mut self, rule: Rule) {
        self.rules.push(rule);
    }

    /// Adds a rule that applies after `try_from` or `with`, and so cannot be a keyword of the
    /// schema. `subject` names the field that it is about, and `unit` is what a length counts.
    pub fn converted_rule(&mut self, subject: &str, unit: &str, rule: Rule) {
        self.converted_rules.push(format!("once converted, {subject}{}", rule.words(unit)));
    }

    pub fn example(&mut self, example: &(impl Serialize + ?Sized), read_back: ReadBack) {
        let json = serde_json::to_string(example).ok();
        self.examples.extend(json.map(|json| Example { json, read_back }));
    }

    pub fn sample(&mut self, sample: &(impl Serialize + ?Sized)) {
        self.samples.extend(serde_json::to_string(sample).ok());
    }

    pub fn description(&mut self, description: impl Into<String>) {
        self.description = Some(description.into());
    }

    pub fn title(&mut self, title: impl Into<String>) {
        self.title = title.into();
    }
}

/// A rule on one value, as far as a schema or a prompt can state it.
#[derive(Clone)]
pub enum Rule {
    MinLength(u64),
    MaxLength(u64),
    /// Like `MinLength`, except that a string is measured in bytes, as garde does.
    MinSize(u64),
    MaxSize(u64),
    Min(Bound),
    Max(Bound),
    Above(Bound),
    Below(Bound),
    MultipleOf(Bound),
    Unique,
    Email,
    Url,
    Format(Format),
    Pattern(String),
    /// A pattern in a `OnceLock` that is still empty.
    UnsetRegex,
    Contains(&'static str),
    Lacks(&'static str),
    Prefix(&'static str),
    Suffix(&'static str),
    SameAs(&'static str),
    /// The `message` of a function's rule.
    Note(&'static str),
}

/// A string format that this crate checks with its own code.
#[derive(Clone, Copy)]
pub enum Format {
    Ip,
    Ipv4,
    Ipv6,
    CreditCard,
    NoControl,
    Ascii,
    Alphanumeric,
    Date,
    DateTime,
    Uuid,
}

/// A bound of a `range`, of any number type.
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

impl Bound {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let whole = text.parse().map(Self::Signed).or_else(|_| text.parse().map(Self::Unsigned));
        whole.ok().or_else(|| text.parse().ok().filter(|n: &f64| n.is_finite()).map(Self::Double))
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

impl Format {
    fn words(self) -> &'static str {
        match self {
            Self::Ip => "an IP address",
            Self::Ipv4 => "an IPv4 address",
            Self::Ipv6 => "an IPv6 address",
            Self::CreditCard => "a payment card's number, in digits only",
            Self::NoControl => "text with no control character",
            Self::Ascii => "only ASCII characters",
            Self::Alphanumeric => "only letters and digits",
            Self::Date => "a date as YYYY-MM-DD",
            Self::DateTime => "a date and time as YYYY-MM-DDTHH:MM:SSZ, or with an offset",
            Self::Uuid => "a UUID",
        }
    }
}

impl Rule {
    /// The rule in words. `unit` is what a length counts.
    pub(crate) fn words(&self, unit: &str) -> String {
        let unit = match self {
            Self::MinSize(_) | Self::MaxSize(_) if unit == "character" => "byte",
            _ => unit,
        };
        let count = |n: &u64| format!("{n} {unit}{}", if *n == 1 { "" } else { "s" });
        match self {
            Self::MinLength(min) | Self::MinSize(min) => format!("at least {}", count(min)),
            Self::MaxLength(max) | Self::MaxSize(max) => format!("at most {}", count(max)),
            Self::Min(bound) => format!("at least {bound}"),
            Self::Max(bound) => format!("at most {bound}"),
            Self::Above(bound) => format!("more than {bound}"),
            Self::Below(bound) => format!("less than {bound}"),
            Self::MultipleOf(step) => format!("a multiple of {step}"),
            Self::Unique => "no item twice".to_owned(),
            Self::Format(format) => format.words().to_owned(),
            Self::Prefix(prefix) => format!("a value that starts with {prefix:?}"),
            Self::Suffix(suffix) => format!("a value that ends with {suffix:?}"),
            Self::Email => "an email address".to_owned(),
            Self::Url => "a URL".to_owned(),
            Self::Pattern(pattern) => format!("a match for the regex {pattern}"),
            Self::UnsetRegex => "a match for a regex that is not set".to_owned(),
            Self::Contains(needle) => format!("a value that contains {needle:?}"),
            Self::Lacks(needle) => format!("a value that does not contain {needle:?}"),
            Self::SameAs(other) => format!("the same as {other:?}"),
            Self::Note(note) => (*note).to_owned(),
        }
    }
}
