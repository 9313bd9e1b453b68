//! The issues that one read has found.

use crate::report::{Issue, Path, Segment};

/// The issues, with their paths. A path is built as the reader returns from a value, and only if an
/// issue was found in it.
pub(crate) struct Issues {
    kept: Vec<(Path, Issue)>,
    /// How many there are, kept or not.
    count: usize,
    /// How many are kept. Further ones are only counted.
    max: usize,
    /// Whether issues are only counted and not kept. A list then stops at its first bad item.
    pub quiet: bool,
    /// Whether one of them is a key with two values.
    pub is_ambiguous: bool,
    /// Why a `regex` rule could not run. That is the program's fault, and not the reply's.
    pub regex_error: Option<&'static str>,
}

impl Issues {
    #[inline]
    pub fn new(max: usize) -> Self {
        Self {
            kept: Vec::new(),
            count: 0,
            max,
            quiet: false,
            is_ambiguous: false,
            regex_error: None,
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn has_room(&self) -> bool {
        !self.quiet && self.kept.len() < self.max
    }

    /// Counts an issue, and keeps it unless it is `None`, which means that there was no room for
    /// it.
    pub fn add(&mut self, issue: Option<(Path, Issue)>) {
        self.count += 1;
        self.kept.extend(issue);
    }

    /// The issues that were kept after the count reached `count`. The count also works as an index,
    /// because issues are dropped only past the limit, or during a quiet trial that is then
    /// rewound.
    pub fn since(&mut self, count: usize) -> impl Iterator<Item = &mut Issue> {
        self.kept.iter_mut().skip(count).map(|(_, issue)| issue)
    }

    /// Puts `segment` at the start of the path of each issue after the first `count`.
    pub fn prefix(&mut self, count: usize, segment: impl Fn() -> Segment) {
        self.kept.iter_mut().skip(count).for_each(|(path, _)| path.prepend(segment()));
    }

    /// Forgets every issue after the first `count`.
    pub fn rewind(&mut self, count: usize) {
        self.kept.truncate(count);
        self.count = count;
    }

    /// An empty list for JSON that is encoded inside this reply. Its limit is the room that is left
    /// here.
    pub fn inner(&self) -> Self {
        Self { quiet: self.quiet, ..Self::new(self.max - self.kept.len()) }
    }

    pub fn append(&mut self, mut inner: Self) {
        self.count += inner.count;
        self.is_ambiguous |= inner.is_ambiguous;
        self.regex_error = self.regex_error.or(inner.regex_error);
        self.kept.append(&mut inner.kept);
    }

    /// Returns the issues that were kept, with their paths, and the number that were not.
    pub fn finish(self) -> (Vec<Issue>, usize) {
        let dropped = self.count - self.kept.len();
        let located = |(path, issue): (Path, Issue)| Issue { path: path.to_string(), ..issue };
        (self.kept.into_iter().map(located).collect(), dropped)
    }
}
