//! Where something is in a value.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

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
    /// Adds a step at the start of the path.
    pub fn prepend(&mut self, segment: Segment) {
        self.0.insert(0, segment);
    }

    /// Parses a path such as `lines[2].quantity`. A key that contains a dot or a bracket looks like
    /// several steps, but the result always displays as `text`.
    pub fn from_text(text: &str) -> Self {
        let name = |name: &str| Segment::Field(name.to_owned().into());
        let step = |step: &str| {
            let index = step.strip_suffix(']').and_then(|index| index.parse().ok());
            index.map_or_else(|| name(step), Segment::Index)
        };
        let path = Self(text.split(['.', '[']).filter(|it| !it.is_empty()).map(step).collect());
        if path.to_string() == text { path } else { Self(vec![name(text)]) }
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

/// A path together with its text, so that public types can return it as a `&str`. Two paths are
/// equal if their texts are, so one that was stored as text equals the original.
#[derive(Clone)]
pub(crate) struct ShownPath {
    path: Path,
    text: String,
}

impl ShownPath {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn steps(&self) -> &Path {
        &self.path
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

impl Serialize for ShownPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for ShownPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(Self { path: Path::from_text(&text), text })
    }
}
