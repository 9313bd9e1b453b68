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
