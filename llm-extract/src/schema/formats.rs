//! Whether a string has a format, or matches a pattern.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::shape::Format;

impl Format {
    /// The format that a schema's `format` keyword names, if we can check it.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "ip" => Self::Ip,
            "ipv4" => Self::Ipv4,
            "ipv6" => Self::Ipv6,
            "date" => Self::Date,
            "date-time" => Self::DateTime,
            "uuid" => Self::Uuid,
            _ => return None,
        })
    }

    pub(super) fn fits(self, text: &str) -> bool {
        match self {
            Self::Ip => text.parse::<IpAddr>().is_ok(),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::CreditCard => is_card(text),
            Self::NoControl => !text.contains(char::is_control),
            Self::Ascii => text.is_ascii(),
            Self::Alphanumeric => text.chars().all(char::is_alphanumeric),
            Self::Date => is_date(text),
            Self::DateTime => text
                .split_once(['T', 't'])
                .is_some_and(|(date, time)| is_date(date) && is_time_with_offset(time)),
            Self::Uuid => {
                text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                    && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
            }
        }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// 12 to 19 digits that pass Luhn's check.
fn is_card(text: &str) -> bool {
    let weighted = |(place, byte): (usize, u8)| {
        let product = u32::from(byte - b'0') << (place % 2);
        product / 10 + product % 10
    };
    (12..=19).contains(&text.len())
        && is_digits(text)
        && text.bytes().rev().enumerate().map(weighted).sum::<u32>().is_multiple_of(10)
}

/// The numbers in a text such as `2024-03-05`, if each has its width.
fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let parts = || text.split(separator);
    if !parts().map(str::len).eq(widths) || !parts().all(is_digits) {
        return None;
    }
    parts().filter_map(|part| part.parse().ok()).collect::<Vec<_>>().try_into().ok()
}

fn is_date(text: &str) -> bool {
    let Some([year, month, day]) = numbers(text, '-', [4, 2, 2]) else { return false };
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 => 28 + u32::from(is_leap),
        _ => 0,
    };
    (1..=days).contains(&day)
}

fn is_time_with_offset(text: &str) -> bool {
    let in_utc = text.strip_suffix(['Z', 'z']).map(|time| (time, "00:00"));
    let Some((time, offset)) = in_utc.or_else(|| text.split_once(['+', '-'])) else { return false };
    let (time, fraction) = time.split_once('.').unwrap_or((time, "0"));
    is_digits(fraction)
        && matches!(numbers(time, ':', [2, 2, 2]), Some([..24, ..60, ..=60]))
        && matches!(numbers(offset, ':', [2, 2]), Some([..24, ..60]))
}

/// Whether `text` has a match, or `None` if the regex crate cannot compile `pattern`.
#[cfg(feature = "validator")]
pub(super) fn has_match(pattern: &str, text: &str) -> Option<bool> {
    use std::collections::BTreeMap;
    use std::sync::{PoisonError, RwLock};

    // Patterns come from a program's types, so there is a fixed number of them.
    static COMPILED: RwLock<BTreeMap<String, Option<regex::Regex>>> = RwLock::new(BTreeMap::new());
    if let Some(regex) = COMPILED.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
        return regex.as_ref().map(|regex| regex.is_match(text));
    }
    let regex = regex::Regex::new(pattern).ok();
    let has_match = regex.as_ref().map(|regex| regex.is_match(text));
    COMPILED.write().unwrap_or_else(PoisonError::into_inner).insert(pattern.to_owned(), regex);
    has_match
}

#[cfg(not(feature = "validator"))]
pub(super) fn has_match(_: &str, _: &str) -> Option<bool> {
    None
}
