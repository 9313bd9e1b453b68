//! Reads the remaining rate limits from a response's headers.

use std::time::{Duration, SystemTime};

use reqwest::Response;

use super::receive::header;
use crate::providers::Quota;
use crate::providers::wire::seconds;

/// The quotas of requests and of tokens. A quota that resets later than `max_wait` is ignored,
/// since getting an error is better than waiting that long.
pub(super) fn quotas(response: &Response, max_wait: Duration) -> [Option<Quota>; 2] {
    let openai = |unit| {
        let left = header(response, &format!("x-ratelimit-remaining-{unit}"))?;
        Some((left, duration(header(response, &format!("x-ratelimit-reset-{unit}"))?)?))
    };
    let anthropic = |unit| {
        let left = header(response, &format!("anthropic-ratelimit-{unit}-remaining"))?;
        let reset = timestamp(header(response, &format!("anthropic-ratelimit-{unit}-reset"))?)?;
        // The reset time is by the server's clock, so compare it with the response's `Date` header.
        let now = header(response, "date").and_then(|date| httpdate::parse_http_date(date).ok());
        Some((left, reset.duration_since(now.unwrap_or_else(SystemTime::now)).ok()?))
    };
    ["requests", "tokens"].map(|unit| {
        let (left, resets_in) = openai(unit).or_else(|| anthropic(unit))?;
        Some(Quota { left: left.parse().ok()?, resets_in }).filter(|_| resets_in <= max_wait)
    })
}

/// Parses a duration in Go's format, such as `6m0s` or `12ms`, or a plain number of seconds.
fn duration(mut text: &str) -> Option<Duration> {
    let mut total = 0.0;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (unit, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let units = [("h", 3600.0), ("m", 60.0), ("s", 1.0), ("", 1.0), ("ms", 1e-3)];
        total += number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1;
        text = rest;
    }
    seconds(total)
}

/// An RFC 3339 time in UTC, to the second.
pub(super) fn timestamp(text: &str) -> Option<SystemTime> {
    let number = |digits: std::ops::Range<usize>| text.get(digits)?.parse::<u64>().ok();
    if !text.ends_with(['Z', 'z']) && !text.ends_with("+00:00") {
        return None;
    }
    // Counted from March, a year has its leap day at its end.
    let months = (number(0..4)? * 12 + number(5..7)?).checked_sub(3)?;
    let (year, month) = (months / 12, months % 12);
    let days =
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + number(8..10)?;
    let time = number(11..13)? * 3600 + number(14..16)? * 60 + number(17..19)?;
    SystemTime::UNIX_EPOCH
        .checked_add(Duration::from_secs(days.checked_sub(719_469)? * 86_400 + time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resets_are_read_in_each_providers_spelling() {
        for (text, millis) in [
            ("6m0s", Some(360_000)),
            ("12ms", Some(12)),
            ("1h1.5s", Some(3_601_500)),
            ("2", Some(2_000)),
            ("soon", None),
            ("-1s", None),
            ("1é", None),
        ] {
            assert_eq!(duration(text).map(|it| it.as_millis()), millis, "{text}");
        }
        for (text, date) in [
            ("1970-01-01T00:00:00Z", Some("Thu, 01 Jan 1970 00:00:00 GMT")),
            ("2024-02-29T23:59:58.100435+00:00", Some("Thu, 29 Feb 2024 23:59:58 GMT")),
            ("2026-12-27T01:02:03Z", Some("Sun, 27 Dec 2026 01:02:03 GMT")),
            ("2026-12-27T01:02:03+02:00", None),
            ("0000-00-00T00:00:00Z", None),
            ("2026é12Z", None),
        ] {
            assert_eq!(timestamp(text).map(httpdate::fmt_http_date).as_deref(), date, "{text}");
        }
    }
}
