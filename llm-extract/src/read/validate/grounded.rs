//! `#[llm(grounded)]`. Reading only marks the field. `evidence` looks for all marked values at
//! once, when the whole answer has been read.

use crate::read::chosen::Grounded;
use crate::read::{At, Node, Note, Outline, Reader};
use crate::shape::Marks;

/// Marks a field's value as one to look for in the document.
#[inline]
pub fn mark_grounded(reader: &mut Reader<'_>, at: At) {
    if reader.notes.are_for_grounding && !at.node.is_absent() {
        note_grounded(reader, at);
    }
}

pub(crate) fn next_grounded(reader: &mut Reader<'_>, marks: Marks) -> Grounded {
    reader.notes.grounded_fields += 1;
    let Marks { is_soft, decimals, .. } = marks;
    Grounded { is_soft, decimals, rank: reader.notes.grounded_fields - 1 }
}

fn note_grounded(reader: &mut Reader<'_>, at: At) {
    let Some((shape, marks)) = at.field().map(|it| (it.shape(), it.marks)) else { return };
    let grounded = next_grounded(reader, marks);
    if !at.node.is(Node::SHARED) {
        return reader.notes.add(at.node.index(), Note::Grounded(grounded));
    }
    // The field of a flattened newtype has only some of its object's keys.
    let (doc, outline) = (reader.doc, Outline::of(shape));
    for key in doc.keys(at.node.index()) {
        if outline.any_key || outline.has_key(&doc.string(key)) {
            reader.notes.add(key + 1, Note::Grounded(grounded));
        }
    }
}
