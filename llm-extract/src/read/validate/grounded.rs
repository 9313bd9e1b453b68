//! `#[llm(grounded)]`. A read only marks the field: spans are chosen later, for the whole value.

use crate::read::chosen::Grounded;
use crate::read::{At, Node, Note, Outline, Reader};
use crate::shape::Shape;

impl Reader<'_> {
    #[inline]
    pub fn ground(&mut self, at: At, is_soft: bool) {
        if self.notes.are_for_grounding && !at.node.is_absent() {
            self.mark_grounded(at, is_soft);
        }
    }

    fn mark_grounded(&mut self, at: At, is_soft: bool) {
        let Some(shape) = at.field().map(|field| field.shape()) else { return };
        let is_optional =
            matches!(shape.bare(), Shape::Option(_)) && !self.kind(at.node).is_container();
        let grounded = Grounded { is_soft, is_optional, rank: self.notes.grounded_fields };
        self.notes.grounded_fields += 1;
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
