//! `#[llm(grounded)]`. A read only marks the field: spans are chosen later, for the whole value.

use crate::read::chosen::Grounded;
use crate::read::{At, Node, Note, Outline, Reader};
use crate::shape::{Marks, Shape};

impl Reader<'_> {
    #[inline]
    pub fn ground(&mut self, at: At) {
        if self.notes.are_for_grounding && !at.node.is_absent() {
            self.mark_grounded(at);
        }
    }

    pub(crate) fn next_grounded(&mut self, node: Node, marks: Marks, takes_null: bool) -> Grounded {
        let is_optional = takes_null && !self.kind(node).is_container();
        self.notes.grounded_fields += 1;
        let Marks { is_soft, decimals, .. } = marks;
        Grounded { is_soft, is_optional, decimals, rank: self.notes.grounded_fields - 1 }
    }

    fn mark_grounded(&mut self, at: At) {
        let Some((shape, marks)) = at.field().map(|it| (it.shape(), it.marks)) else { return };
        let grounded = self.next_grounded(at.node, marks, matches!(shape.bare(), Shape::Option(_)));
        if !at.node.is(Node::SHARED) {
            return self.notes.add(at.node.index(), Note::Grounded(grounded));
        }
        // The field of a flattened newtype has only some of its object's keys.
        let (doc, outline) = (self.doc, Outline::of(shape));
        for key in doc.keys(at.node.index()) {
            if outline.any_key || outline.has_key(&doc.string(key)) {
                self.notes.add(key + 1, Note::Grounded(grounded));
            }
        }
    }
}
