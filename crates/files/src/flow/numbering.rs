//! The automatic numbers of lists and headings, such as `4.2` or `(b)`. A file stores only the
//! rules for them, so they have to be counted.

/// Word's lists have this many levels. Any deeper level is counted as the last.
pub const LEVELS: usize = 9;

/// How one level of a list is numbered.
#[derive(Clone, Default)]
pub struct Level<'a> {
    pub start: u64,
    /// The series of numerals, as [`numeral`] names them.
    pub series: &'a str,
    /// The label, in which `%2` stands for the number of the second level.
    pub pattern: String,
    /// Whether it goes on counting when a level above it advances.
    pub never_restarts: bool,
    /// Whether its label has only Arabic numerals, as in `2.1` under `Article II`.
    pub is_all_arabic: bool,
}

/// The current number at each level of a list.
#[derive(Clone, Default)]
pub struct Counter([Option<u64>; LEVELS]);

impl Counter {
    /// Makes the next item at `depth` take the level's first number.
    pub fn restart(&mut self, depth: usize) {
        self.0[depth] = None;
    }

    /// Counts an item at `depth`, from 0, and gives its label.
    pub fn next(&mut self, levels: &[Level<'_>; LEVELS], depth: usize) -> String {
        for (at, (count, level)) in self.0.iter_mut().zip(levels).enumerate() {
            *count = match *count {
                None if at <= depth => Some(level.start),
                Some(count) if at == depth => Some(count.saturating_add(1)),
                _ if at > depth && !level.never_restarts => None,
                count => count,
            };
        }
        let mut label: String = levels[depth].pattern.chars().take(200).collect();
        for (at, (count, level)) in self.0.iter().zip(levels).enumerate() {
            let is_arabic = levels[depth].is_all_arabic && level.series != "01";
            let number = numeral(count.unwrap_or(0), if is_arabic { "1" } else { level.series });
            label = label.replace(&format!("%{}", at + 1), &number);
        }
        label
    }
}

/// A number in the series that starts with `first`: `1`, `01`, `a`, `A`, `i` or `I`. An empty
/// `first` is a level that shows no number, and any other series is written in Arabic numerals.
pub fn numeral(count: u64, first: &str) -> String {
    const HUNDREDS: [&str; 4] = ["", "c", "cc", "ccc"];
    const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let numeral = match (first, usize::try_from(count).unwrap_or(0)) {
        ("", _) => String::new(),
        ("01", _) => format!("{count:02}"),
        // After z come aa, bb and so on.
        ("a" | "A", n @ 1..400) => {
            char::from(b'a' + ((n - 1) % 26) as u8).to_string().repeat(n.div_ceil(26))
        }
        ("i" | "I", n @ 1..400) => [HUNDREDS[n / 100], TENS[n / 10 % 10], UNITS[n % 10]].concat(),
        _ => count.to_string(),
    };
    if matches!(first, "A" | "I") { numeral.to_uppercase() } else { numeral }
}
