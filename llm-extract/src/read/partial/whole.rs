//! The partial value of a type that a stream shows only once it is complete.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::json::{Kind, Tree};
use crate::read::{Node, Reader};

pub type ToJson<T> = fn(&T) -> Option<String>;

/// In a partial value, a `T` that has arrived whole. It is still provisional.
///
/// It serializes as `T` does or, if `T` is not `Serialize`, as the model wrote it.
pub struct Whole<T>(Arc<(T, Json<T>)>);

enum Json<T> {
    Own(ToJson<T>),
    Written(String),
}

impl<T> Whole<T> {
    fn tree(&self) -> Tree {
        let tree = match &self.0.1 {
            Json::Own(to_json) => to_json(self).and_then(|json| Tree::parse(&json)),
            Json::Written(json) => Tree::parse(json),
        };
        tree.unwrap_or(Tree::Null)
    }
}

impl<T> Deref for Whole<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T> Clone for Whole<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Serialize for Whole<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tree().serialize(serializer)
    }
}

impl<T> fmt::Debug for Whole<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Whole({})", self.tree())
    }
}

/// The value at `node`, once it is complete and valid.
#[inline]
pub(crate) fn read_complete<T>(
    reader: &mut Reader<'_>,
    node: Node,
    read: impl FnOnce(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<T> {
    if reader.kind(node).is_open() || reader.kind(node) == Kind::Absent {
        return None;
    }
    let issues = reader.issues.count();
    read(reader, node).filter(|_| reader.issues.count() == issues)
}

/// Reads a value for a stream once all of it has arrived. `to_json` is its own `Serialize`, if any.
pub fn read_whole<T>(
    reader: &mut Reader<'_>,
    node: Node,
    to_json: Option<ToJson<T>>,
    read: impl FnOnce(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<Whole<T>> {
    let value = read_complete(reader, node, read)?;
    let json = match (to_json, reader.kind(node).is_container()) {
        (Some(to_json), _) => Json::Own(to_json),
        (None, true) => Json::Written(reader.doc.text[reader.doc.span(node.index())].to_owned()),
        (None, false) => Json::Written(Tree::read(reader.doc, node.index()).to_string()),
    };
    Some(Whole(Arc::new((value, json))))
}
