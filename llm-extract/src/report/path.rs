//! Where something is in a value.

use std::borrow::Cow;
use std::fmt;

use crate::text::excerpt;

/// The steps from a value's root to one of its parts. It is shown as `lines[2].quantity`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Path(pub Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Segment {
    /// A name that the type gives.
    Field(Cow<'static, str>),
    /// A name that the model wrote, such as a map's key. It is shown escaped and shortened.
    Key(String),
    Index(usize),
}

impl Path {
    /// Puts the path under one more step.
    pub fn prepend(&mut self, segment: Segment) {
        self.0.insert(0, segment);
    }

    /// A path of which only the text is known. It is shown as that text. An index at its start
    /// stays one, so that the path can follow its item when a list is filtered.
    pub fn from_text(text: &str) -> Self {
        let name = |name: &str| (!name.is_empty()).then(|| Segment::Field(name.to_owned().into()));
        let in_list = text.strip_prefix('[').and_then(|rest| {
            let (index, rest) = rest.split_once(']')?;
            let steps =
                [Some(Segment::Index(index.parse().ok()?)), name(rest.trim_start_matches('.'))];
            Some(Self(steps.into_iter().flatten().collect()))
        });
        let in_list = in_list.filter(|path| path.to_string() == text);
        in_list.unwrap_or_else(|| Self(name(text).into_iter().collect()))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, segment)| {
            let name = match segment {
                Segment::Index(index) => return write!(f, "[{index}]"),
                Segment::Field(name) => Cow::Borrowed(&**name),
                Segment::Key(key) => excerpt(key, 60).into(),
            };
            let is_joined = index == 0 || name.is_empty() || name.starts_with('[');
            write!(f, "{}{name}", if is_joined { "" } else { "." })
        })
    }
}

/// A path together with its text, for the public types that lend that out. Two are equal if they
/// read the same, so one that was stored as text equals the original.
#[derive(Clone)]
pub(crate) struct ShownPath {
    #[cfg_attr(not(feature = "runtime"), expect(dead_code, reason = "only lists move paths"))]
    path: Path,
    text: String,
}

impl ShownPath {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[cfg(feature = "runtime")]
    pub fn into_path(self) -> Path {
        self.path
    }
}

impl From<Path> for ShownPath {
    fn from(path: Path) -> Self {
        Self { text: path.to_string(), path }
    }
}

impl PartialEq for ShownPath {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for ShownPath {}

impl fmt::Debug for ShownPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
