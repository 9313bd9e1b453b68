//! A spreadsheet's number as text, by the format of its cell.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use encoding_rs::UTF_16LE;
use office_oxide::xlsx::date::is_date_format_string;
use ssfmt::{DateSystem, FormatOptions};

/// How a workbook's numbers and dates are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// As the spreadsheet shows them, such as `$1,235` and `05/03/24`.
    Shown,
    /// With every digit that is stored, and dates in ISO 8601: `1234.56` and `2024-03-05`.
    Stored,
}

impl Cells {
    /// The format to write `number` in, if its cell has the format `code`.
    pub(super) fn format(self, number: f64, code: &str) -> Option<&str> {
        let is_whole = number.fract() == 0.0;
        match self {
            Self::Shown => Some(code),
            Self::Stored if !is_date_format_string(code) => {
                // Such a format gives a postcode or an id its leading zeros.
                Some(code).filter(|code| is_whole && code.chars().all(|c| c == '0'))
            }
            // A time or a duration has no date.
            Self::Stored if !code.contains(['y', 'Y']) && code.contains(':') => Some(code),
            Self::Stored if is_whole || !code.contains(':') => Some("yyyy-mm-dd"),
            Self::Stored => Some("yyyy-mm-dd\\Thh:mm:ss"),
        }
    }
}

/// The code of a format that a workbook names only by its number.
pub fn built_in(id: u32) -> Option<&'static str> {
    match id {
        // These formats depend on the viewer's locale, so they are written as ISO dates.
        14 | 27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        32 | 33 => Some("h:mm:ss"),
        // These show the viewer's own currency, which the file does not name.
        5 | 6 | 41 | 42 => Some("#,##0"),
        7 | 8 | 43 | 44 => Some("#,##0.00"),
        _ => ssfmt::format_code_from_id(id),
    }
}

pub fn shown(number: f64, code: Option<&str>, counts_from_1904: bool) -> String {
    let date_system = if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let options = FormatOptions { date_system, ..FormatOptions::default() };
    let code = code.filter(|code| !code.eq_ignore_ascii_case("general") && *code != "@");
    let format = |code| ssfmt::format(rounded_for(code, number), code, &options).ok();
    let text = code.and_then(format).unwrap_or_default();
    match text.trim() {
        // With no format, it gets all of the 15 digits that a spreadsheet keeps, and no exponent.
        "" => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        text => with_sign(number, text),
    }
}

/// Rounds a number in the two cases where `ssfmt` would cut it short.
fn rounded_for(code: &str, number: f64) -> f64 {
    const SECONDS: f64 = 86_400.0;
    let shows_thousands = code.split(',').skip(1).any(|it| !it.starts_with(['#', '0', '?']));
    if code.contains(":m") && !code.contains(".0") {
        // A time just before midnight would become the start of the same day.
        (number * SECONDS).round() / SECONDS
    } else if shows_thousands && number.fract() == 0.0 && number.abs() >= 500.0 {
        // It divides a whole number without rounding, but rounds any other.
        number * (1.0 + f64::EPSILON)
    } else {
        number
    }
}

/// Adds the minus, where a format shows that a number is negative only by its colour.
pub fn with_sign(number: f64, shown: &str) -> String {
    let has_sign = shown.contains(['-', '−', '(', '<', '▲', '△'])
        || shown.ends_with("CR")
        || shown.ends_with("DR");
    let is_zero = !shown.contains(|it| matches!(it, '1'..='9'));
    let sign = if number < 0.0 && !has_sign && !is_zero { "-" } else { "" };
    format!("{sign}{shown}")
}

/// The number formats of an `.xls` file. `office_oxide` does not expose them, and it formats times,
/// leading zeros and halves differently from Excel.
#[derive(Default)]
pub struct XlsFormats {
    codes: HashMap<u16, String>,
    /// The format of each style.
    styles: Vec<u16>,
    counts_from_1904: bool,
}

impl XlsFormats {
    /// Reads the records at the start of the workbook (MS-XLS). `None` before Excel 97.
    pub fn read(file: &[u8]) -> Option<Self> {
        const END: u16 = 0x000a;
        const DATE_SYSTEM: u16 = 0x0022;
        const STYLE: u16 = 0x00e0;
        const FORMAT: u16 = 0x041e;
        let mut file = cfb::CompoundFile::open(Cursor::new(file)).ok()?;
        let (mut stream, mut formats) = (file.open_stream("/Workbook").ok()?, Self::default());
        loop {
            let mut header = [0; 4];
            stream.read_exact(&mut header).ok()?;
            let mut data = vec![0; u16::from_le_bytes([header[2], header[3]]).into()];
            stream.read_exact(&mut data).ok()?;
            match (u16::from_le_bytes([header[0], header[1]]), &data[..]) {
                (END, _) => return Some(formats),
                (DATE_SYSTEM, [flag, ..]) => formats.counts_from_1904 = *flag == 1,
                (STYLE, [_, _, low, high, ..]) => {
                    formats.styles.push(u16::from_le_bytes([*low, *high]));
                }
                (FORMAT, [low, high, _, _, is_wide, code @ ..]) => {
                    let code = match is_wide & 1 {
                        1 => UTF_16LE.decode_without_bom_handling(code).0.into_owned(),
                        _ => code.iter().copied().map(char::from).collect(),
                    };
                    formats.codes.insert(u16::from_le_bytes([*low, *high]), code);
                }
                _ => {}
            }
        }
    }

    pub fn text(&self, number: f64, style: u16, cells: Cells) -> String {
        let id = self.styles.get(usize::from(style)).copied().unwrap_or(0);
        let code = self.codes.get(&id).map(String::as_str).or_else(|| built_in(id.into()));
        shown(number, code.and_then(|code| cells.format(number, code)), self.counts_from_1904)
    }
}
