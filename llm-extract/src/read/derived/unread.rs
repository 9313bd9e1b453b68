//! Fields whose value does not come from the reply.

use crate::read::{At, Codec, Node, Note, Reader};
use crate::report::RepairKind;
use crate::shape::Body;

impl At {
    /// The field at `index` of a value that came from a default.
    pub fn unread(body: &'static Body, index: usize) -> Self {
        Self { body, index, node: Node::ABSENT, owner: Node::ABSENT }
    }
}

impl Reader<'_> {
    /// Ignores what a reply has for a `schemars(skip)` field, which the model was not asked for. A
    /// stored value keeps it, since it was accepted that way.
    pub fn hidden(&mut self, at: At) -> At {
        if at.node.is_absent() || self.options.is_stored {
            return at;
        }
        self.log(RepairKind::UnknownKey, at.node.index() - 1);
        self.notes.add(at.node.index(), Note::Ignored);
        At { node: Node::ABSENT, ..at }
    }

    /// Runs the `validate` rules of the derived types in a field's default.
    pub fn validate_default<S: Codec>(&mut self, at: At, value: &S::Decoded) {
        if !at.owner.is_absent() {
            self.owner = at.owner;
        }
        self.under(at.step(), |reader| S::validate(reader, value));
    }
}
