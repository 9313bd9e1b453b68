//! A decimal number that is exact, and cheap to copy and compare.

use std::fmt;

/// Whether `text` is a number in JSON's syntax, which `007` is not.
pub(in crate::grounding) fn is_number(text: &str) -> bool {
    let is_padded = matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]);
    !is_padded && Value::parse(text).is_some()
}

/// `digits` times ten to the `exponent`. `==` compares by value. The ordering is only for sorting,
/// and is not numeric.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(in crate::grounding) struct Value {
    digits: i128,
    exponent: i32,
}

impl Value {
    pub fn new(mut digits: i128, mut exponent: i32) -> Self {
        while digits != 0 && digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent.saturating_add(1));
        }
        Self { digits, exponent: if digits == 0 { 0 } else { exponent } }
    }

    /// Parses a number in JSON's syntax. It returns `None` for more than 38 significant digits.
    pub fn parse(number: &str) -> Option<Self> {
        let unsigned = number.strip_prefix('-').unwrap_or(number);
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        if !is_digits(whole) || !is_digits(fraction) {
            return None;
        }
        let all = ["0", whole, fraction].concat();
        let significant = &all[..all.trim_end_matches('0').len().max(1)];
        let shift = i32::try_from(whole.len() as i64 + 1 - significant.len() as i64).ok()?;
        let value = Self::new(significant.parse().ok()?, shift.checked_add(power.parse().ok()?)?);
        Some(if unsigned.len() < number.len() { value.negated() } else { value })
    }

    /// Multiplies the value by ten to the `power`.
    pub fn shifted(self, power: i32) -> Self {
        Self::new(self.digits, self.exponent.saturating_add(power))
    }

    pub fn negated(self) -> Self {
        Self { digits: -self.digits, ..self }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = i32::min(self.exponent, other.exponent);
        Some(Self::new(self.in_units(exponent)?.checked_add(other.in_units(exponent)?)?, exponent))
    }

    /// The value divided by ten to the `exponent`, if that is a whole number.
    pub fn in_units(self, exponent: i32) -> Option<i128> {
        let zeros = self.exponent.checked_sub(exponent)?.try_into().ok()?;
        i128::checked_mul(self.digits, 10_i128.checked_pow(zeros)?)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { digits, exponent } = *self;
        let (sign, places) = (if digits < 0 { "-" } else { "" }, exponent.unsigned_abs() as usize);
        match exponent {
            0..=20 => write!(f, "{digits}{}", "0".repeat(places)),
            -20..0 => {
                let padded = format!("{:01$}", digits.unsigned_abs(), places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                write!(f, "{sign}{whole}.{fraction}")
            }
            _ => write!(f, "{digits}e{exponent}"),
        }
    }
}
