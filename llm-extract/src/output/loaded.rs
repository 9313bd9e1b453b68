//! The output of a JSON Schema that was loaded at run time.

use std::sync::Arc;

use serde_json::Value;

use super::{Expected, Output};
use crate::read::{Node, Outline, Reader, Typed, read_valid};
use crate::schema::{Described, Kind, Validator};

/// One value of the schema.
pub(super) struct One(pub Loaded);

/// A list of values of the schema.
pub(super) struct Many(pub Loaded);

pub(super) struct Loaded {
    pub described: Described,
    pub validator: Arc<Validator>,
}

impl Output<Value> for One {
    fn expected(&self) -> &dyn Expected {
        &self.0
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<Value> {
        read_valid(reader, node, &self.0.described, &self.0.validator, false)
    }
}

impl Output<Vec<Value>> for Many {
    fn expected(&self) -> &dyn Expected {
        &self.0
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<Vec<Value>> {
        match read_valid(reader, node, &self.0.described, &self.0.validator, true)? {
            Value::Array(items) => Some(items),
            _ => None,
        }
    }
}

impl Loaded {
    fn root(&self) -> Typed<'_> {
        let graph = &self.described.graph;
        Typed { graph, ty: graph.root() }
    }

    /// The root's kind, or `None` if it is a union of several. Null is ignored.
    fn kind(&self) -> Option<&Kind> {
        let [only] = self.root().kinds()[..] else { return None };
        (!only.marks.is_quoted).then_some(&only.kind)
    }
}

impl Expected for Loaded {
    fn described(&self) -> &Described {
        &self.described
    }

    fn is_struct(&self) -> bool {
        !self.root().ty.admits_null() && matches!(self.kind(), Some(Kind::Object(_)))
    }

    fn is_list(&self) -> bool {
        matches!(self.kind(), Some(Kind::List(_)))
    }

    fn may_be_empty(&self) -> bool {
        !matches!(self.kind(), Some(Kind::Object(object)) if object.properties.iter().any(|it| it.required))
    }

    fn outlines(&self) -> [Outline<'_>; 2] {
        self.root().outlines()
    }

    fn keys(&self) -> Vec<&str> {
        self.described.graph.all_keys()
    }
}
