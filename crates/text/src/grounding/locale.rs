//! How a country writes dates and numbers.

use std::fmt;
use std::str::FromStr;

use pure_rust_locales::locale_match;

use super::dates::Order;
use super::numbers::{Language, Point};
use crate::printable::excerpt;

// Some of the C library's date formats follow standards that people do not use, such as ISO 8601
// for Austria. So the orders are listed here. All other regions put the day first.
const MONTH_FIRST: [&str; 3] = ["US", "PH", "PR"];
const YEAR_FIRST: [&str; 9] = ["CN", "HU", "IR", "JP", "KR", "LT", "MN", "SE", "TW"];
const MIXED_ORDER: [&str; 3] = ["CA", "PA", "ZA"];

/// The order of a date's parts, the decimal mark and the meaning of words such as `billion`, for a
/// document that does not show them.
///
/// It is parsed from a language tag, such as `en-GB`. The default assumes none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locale {
    pub(super) order: Option<Order>,
    pub(super) point: Option<Point>,
    pub(super) language: Option<Language>,
}

impl Locale {
    /// Sentences that tell a reader, or a model, how to read such a document.
    pub fn description(self) -> String {
        let dates = self.order.map(|order| match order {
            Order::MonthFirst => "Dates have the month first: 03/04/2025 is March 4.",
            Order::YearFirst => "Dates have the year first: 25/03/04 is March 4, 2025.",
            Order::DayFirst | Order::Plain => "Dates have the day first: 03/04/2025 is 3 April.",
        });
        let decimals = self.point.map(|point| match point {
            Point::Dot => "The decimal mark is a point: 1,250 is 1250.",
            Point::Comma => "The decimal mark is a comma: 1.250 is 1250, and 1,250 is 1.25.",
        });
        dates.into_iter().chain(decimals).collect::<Vec<_>>().join(" ")
    }

    /// `None` if the C library has no such locale.
    fn of(language: &str, region: &str) -> Option<Self> {
        let known = pure_rust_locales::Locale::try_from(&*format!("{language}_{region}")).ok()?;
        let in_numbers = locale_match!(known => LC_NUMERIC::DECIMAL_POINT);
        let in_money = locale_match!(known => LC_MONETARY::MON_DECIMAL_POINT);
        let point = in_numbers.parse().ok().filter(|_| in_numbers == in_money).and_then(Point::of);
        let order = match region {
            _ if MIXED_ORDER.contains(&region) => None,
            _ if MONTH_FIRST.contains(&region) => Some(Order::MonthFirst),
            _ if YEAR_FIRST.contains(&region) => Some(Order::YearFirst),
            _ => Some(Order::DayFirst),
        };
        Some(Self { order, point, language: None })
    }

    /// What two locales agree on.
    fn shared_with(self, other: Self) -> Self {
        Self {
            order: self.order.filter(|_| self.order == other.order),
            point: self.point.filter(|_| self.point == other.point),
            language: None,
        }
    }

    /// What the regions of a language agree on. `None` if the language is unknown.
    fn of_language(language: &str) -> Option<Self> {
        let regions = pairs('A'..='Z').filter_map(|region| Self::of(language, &region));
        // `de` means `de-DE`, although Swiss German differs.
        Self::of(language, &language.to_uppercase()).or_else(|| regions.reduce(Self::shared_with))
    }

    /// What the languages of a region agree on. `None` if the region is unknown.
    fn of_region(region: &str) -> Option<Self> {
        pairs('a'..='z')
            .filter_map(|language| Self::of(&language, region))
            .reduce(Self::shared_with)
    }
}

/// Every code of two letters.
fn pairs(letters: std::ops::RangeInclusive<char>) -> impl Iterator<Item = String> {
    letters.clone().flat_map(move |a| letters.clone().map(move |b| String::from_iter([a, b])))
}

impl FromStr for Locale {
    type Err = LocaleError;

    /// Takes `en-GB`, `de`, `zh-Hans-CN` or `en_GB.UTF-8`, in any case.
    fn from_str(tag: &str) -> Result<Self, LocaleError> {
        let error = |reason| LocaleError { tag: excerpt(tag, 40), reason };
        let name = tag.split_once('.').map_or(tag, |(name, _encoding)| name);
        let parts: Vec<_> = name.trim().split(['-', '_']).collect();
        let is_script = |part: &str| part.len() == 4 && part.chars().all(char::is_alphabetic);
        let (language, region) = match parts[..] {
            [language] => (language, None),
            [language, script] if is_script(script) => (language, None),
            [language, region] => (language, Some(region)),
            [language, script, region] if is_script(script) => (language, Some(region)),
            _ => return Err(error("is not a language tag")),
        };
        let language = language.to_ascii_lowercase();
        let usual = Self::of_language(&language).ok_or_else(|| error("names no known language"))?;
        let locale = match region.map(str::to_ascii_uppercase) {
            None if usual == Self::default() => Err(error(
                "needs a region, since its countries write dates and decimals differently",
            )),
            None => Ok(usual),
            Some(region) => Self::of(&language, &region)
                .or_else(|| Self::of_region(&region))
                .ok_or_else(|| error("names no known region")),
        }?;
        Ok(Self { language: Some(Language::of(&language)), ..locale })
    }
}

/// Why a language tag was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocaleError {
    tag: String,
    reason: &'static str,
}

impl fmt::Display for LocaleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tag, reason } = self;
        write!(f, "the locale \"{tag}\" {reason}: write a tag such as en-GB, en-US or de-DE")
    }
}

impl std::error::Error for LocaleError {}
