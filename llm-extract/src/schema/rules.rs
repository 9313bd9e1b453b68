//! Checks one rule on a JSON value. As in JSON Schema, a rule passes if it is meant for another
//! kind of value.

use std::cmp::Ordering;
use std::collections::HashSet;

use crate::json::{Exact, Tree, is_number};
use crate::shape::{Bound, Format, Rule};

impl Rule {
    /// The rule that a schema's keyword states, if we can check it.
    pub(crate) fn of_keyword(keyword: &str, value: &Tree) -> Option<Self> {
        Some(match (keyword, value) {
            ("minimum", Tree::Number(n)) => Self::Min(Bound::parse(n)?),
            ("maximum", Tree::Number(n)) => Self::Max(Bound::parse(n)?),
            ("exclusiveMinimum", Tree::Number(n)) => Self::Above(Bound::parse(n)?),
            ("exclusiveMaximum", Tree::Number(n)) => Self::Below(Bound::parse(n)?),
            ("multipleOf", Tree::Number(n)) => Self::MultipleOf(Bound::parse(n)?),
            ("minLength" | "minItems" | "minProperties", Tree::Number(n)) => {
                Self::MinLength(n.parse::<f64>().ok()? as u64)
            }
            ("maxLength" | "maxItems" | "maxProperties", Tree::Number(n)) => {
                Self::MaxLength(n.parse::<f64>().ok()? as u64)
            }
            ("uniqueItems", Tree::Bool(true)) => Self::Unique,
            ("pattern", Tree::Text(pattern)) => Self::Pattern(pattern.clone()),
            ("format", Tree::Text(name)) => match name.as_str() {
                "email" => Self::Email,
                "uri" => Self::Url,
                name => Self::Format(Format::named(name)?),
            },
            _ => return None,
        })
    }

    pub(crate) fn holds(&self, value: &Tree) -> bool {
        let length = |of_text: fn(&str) -> usize| match value {
            Tree::Text(text) => Some(of_text(text) as u64),
            Tree::List(items) => Some(items.len() as u64),
            Tree::Object(entries) => Some(entries.len() as u64),
            _ => None,
        };
        let characters = |text: &str| text.chars().count();
        // A `Decimal` and a map's key are numbers in a string.
        let number = match value {
            Tree::Number(text) | Tree::Text(text) if is_number(text) => Some(text.as_str()),
            _ => None,
        };
        let is = |test: fn(Ordering) -> bool, bound: &Bound| {
            number.is_none_or(|number| test(order(number, bound)))
        };
        match (self, value) {
            (Self::MinLength(min), _) => length(characters).is_none_or(|len| len >= *min),
            (Self::MaxLength(max), _) => length(characters).is_none_or(|len| len <= *max),
            (Self::MinSize(min), _) => length(str::len).is_none_or(|len| len >= *min),
            (Self::MaxSize(max), _) => length(str::len).is_none_or(|len| len <= *max),
            (Self::Min(bound), _) => is(Ordering::is_ge, bound),
            (Self::Max(bound), _) => is(Ordering::is_le, bound),
            (Self::Above(bound), _) => is(Ordering::is_gt, bound),
            (Self::Below(bound), _) => is(Ordering::is_lt, bound),
            (Self::MultipleOf(step), _) => number.is_none_or(|number| is_multiple(number, step)),
            (Self::Unique, Tree::List(items)) => {
                let mut seen = HashSet::new();
                items.iter().all(|item| seen.insert(canonical(item)))
            }
            (_, Tree::Text(text)) => self.holds_for_text(text),
            _ => true,
        }
    }

    /// Checks a rule that applies only to strings. `email`, `url` and patterns need the `validator`
    /// feature, and always pass without it.
    pub(crate) fn holds_for_text(&self, text: &str) -> bool {
        match self {
            #[cfg(feature = "validator")]
            Self::Email => validator::ValidateEmail::validate_email(&text),
            #[cfg(feature = "validator")]
            Self::Url => validator::ValidateUrl::validate_url(&text),
            Self::Pattern(pattern) => super::formats::has_match(pattern, text) != Some(false),
            Self::Format(format) => format.fits(text),
            Self::Contains(needle) => text.contains(needle),
            Self::Prefix(prefix) => text.starts_with(prefix),
            Self::Suffix(suffix) => text.ends_with(suffix),
            _ => true,
        }
    }

    /// The code of the issue when the rule is broken.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::MinLength(_) | Self::MaxLength(_) | Self::MinSize(_) | Self::MaxSize(_) => {
                "length"
            }
            Self::Min(_) | Self::Max(_) | Self::Above(_) | Self::Below(_) | Self::MultipleOf(_) => {
                "range"
            }
            Self::Unique => "unique",
            Self::Email => "email",
            Self::Url => "url",
            Self::Pattern(_) | Self::UnsetRegex => "regex",
            Self::Contains(_) | Self::Prefix(_) | Self::Suffix(_) => "contains",
            Self::Format(Format::Ip | Format::Ipv4 | Format::Ipv6) => "ip",
            Self::Format(Format::CreditCard) => "credit_card",
            Self::Format(_) => "format",
            Self::Lacks(_) => "does_not_contain",
            Self::SameAs(_) => "must_match",
            Self::Note(_) => "custom",
        }
    }
}

/// Compares by digits, so that `0.1` is not above a bound of `0.1`.
fn order(number: &str, bound: &Bound) -> Ordering {
    if let (Ok(number), Bound::Signed(bound)) = (number.parse::<i128>(), bound) {
        return number.cmp(bound);
    }
    let (a, b) = (Exact::new(number), Exact::new(&bound.to_string()));
    let size = |it: &Exact| (!it.digits.is_empty(), it.exponent + it.digits.len() as i64);
    let by_size = size(&a).cmp(&size(&b)).then_with(|| a.digits.cmp(&b.digits));
    b.negative.cmp(&a.negative).then(if a.negative { by_size.reverse() } else { by_size })
}

/// Divides by digits, so that `0.3` is a multiple of `0.1`.
fn is_multiple(number: &str, step: &Bound) -> bool {
    let (number, step) = (Exact::new(number), Exact::new(&step.to_string()));
    let Ok(divisor @ 1..) = step.digits.parse::<u64>() else { return true };
    let Ok(zeros) = usize::try_from(number.exponent - step.exponent) else {
        return number.digits.is_empty();
    };
    // A `u64` has fewer than 64 factors of 2 or 5, so further zeros change nothing.
    let digits = number.digits.bytes().chain(std::iter::repeat_n(b'0', zeros.min(64)));
    let divide =
        |rest: u128, digit: u8| (rest * 10 + u128::from(digit - b'0')) % u128::from(divisor);
    digits.fold(0, divide) == 0
}

/// A text that is the same for values that JSON Schema considers equal, such as `1` and `1.0`, or
/// objects with their keys in another order.
pub(super) fn canonical(value: &Tree) -> String {
    match value {
        Tree::Number(text) => format!("{:?}", Exact::new(text)),
        Tree::List(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        Tree::Object(entries) => {
            let entry = |(key, value): &(String, Tree)| format!("{key:?}:{}", canonical(value));
            let mut entries: Vec<_> = entries.iter().map(entry).collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        _ => value.to_string(),
    }
}
