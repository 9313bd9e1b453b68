//! The grammar of a JSON number, and its exact value.

#[inline]
fn digits(bytes: &[u8], from: usize) -> Option<usize> {
    let mut end = from;
    while bytes.get(end).is_some_and(u8::is_ascii_digit) {
        end += 1;
    }
    (end > from).then_some(end)
}

/// Where the number that starts at `start` ends.
#[inline]
pub(super) fn number_end(bytes: &[u8], start: usize) -> Option<usize> {
    let whole = start + usize::from(bytes.get(start) == Some(&b'-'));
    let mut end = if bytes.get(whole) == Some(&b'0') { whole + 1 } else { digits(bytes, whole)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits(bytes, end + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        let signed = matches!(bytes.get(end + 1), Some(b'+' | b'-'));
        end = digits(bytes, end + 1 + usize::from(signed))?;
    }
    Some(end)
}

/// Removes the trailing zeros of a decimal's fraction, so that `12.50` becomes `12.5`. Other text
/// is unchanged.
pub(crate) fn without_padding(text: &str) -> &str {
    match is_number(text) && text.contains('.') && !text.contains(['e', 'E']) {
        true => text.trim_end_matches('0').trim_end_matches('.'),
        false => text,
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    number_end(text.as_bytes(), 0) == Some(text.len())
}

/// Whether `text` is like `1.250` or `1,250`, which is a fraction in one country and thousands in
/// another.
pub(crate) fn may_be_grouped(text: &str) -> bool {
    text.split_once(['.', ',']).is_some_and(|(first, last)| are_groups(first, [last]))
}

fn are_groups<'a>(first: &str, others: impl IntoIterator<Item = &'a str>) -> bool {
    let first = first.strip_prefix('-').unwrap_or(first);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && others.into_iter().all(|group| group.len() == 3 && is_digits(group))
}

/// Converts a number as people write it, such as `1.234,50`, to JSON. It returns `None` if the text
/// is not a number or is ambiguous.
pub(crate) fn ungrouped(text: &str) -> Option<String> {
    if may_be_grouped(text) {
        return None;
    }
    let grouped = |(mark, point): (char, char)| {
        let (whole, fraction) = text.split_at(text.find(point).unwrap_or(text.len()));
        let (first, others) = whole.split_once(mark)?;
        let json = whole.replace(mark, "") + &fraction.replacen(point, ".", 1);
        (are_groups(first, others.split(mark)) && is_number(&json)).then_some(json)
    };
    let plain = is_number(text).then(|| text.to_owned());
    // No country groups digits so that the last group has one or two, so that comma is decimal.
    let with_comma = || {
        let (_, fraction) = text.split_once(',')?;
        Some(text.replacen(',', ".", 1)).filter(|json| fraction.len() <= 2 && is_number(json))
    };
    plain.or_else(|| [(',', '.'), ('.', ',')].into_iter().find_map(grouped)).or_else(with_comma)
}

/// A number as `digits` times ten to the `exponent`. Each number has only one such form, so `==`
/// compares by value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exact {
    pub negative: bool,
    /// The digits without leading or trailing zeros. It is empty for zero.
    pub digits: String,
    pub exponent: i64,
}

impl Exact {
    /// `text` is a JSON number, but may have leading zeros.
    pub fn new(text: &str) -> Self {
        const FAR: i64 = 1 << 60;
        let unsigned = text.trim_start_matches('-');
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = power.parse().unwrap_or(if power.starts_with('-') { -FAR } else { FAR });
        let all = [whole, fraction].concat();
        let significant = all.trim_end_matches('0');
        let exponent =
            power.clamp(-FAR, FAR) + (all.len() - significant.len()) as i64 - fraction.len() as i64;
        let digits = significant.trim_start_matches('0').to_owned();
        let zero = digits.is_empty();
        Self {
            negative: !zero && text.starts_with('-'),
            digits,
            exponent: if zero { 0 } else { exponent },
        }
    }

    /// The number times ten to the `scale`, if that is whole and short enough for an integer type.
    pub fn scaled(&self, scale: u32) -> Option<String> {
        if self.digits.is_empty() {
            return Some("0".to_owned());
        }
        let zeros = usize::try_from(self.exponent + i64::from(scale)).ok().filter(|&n| n < 40)?;
        Some([if self.negative { "-" } else { "" }, &self.digits, &"0".repeat(zeros)].concat())
    }
}
