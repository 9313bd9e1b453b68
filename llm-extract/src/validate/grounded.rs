//! `#[llm(grounded)]`: each string and number in the field must occur in the source.

use crate::Issue;
use crate::grounding::Source;
use crate::json::{Kind, is_number};
use crate::read::{At, Node, Reader, Step};
use crate::shape::Shape;

#[derive(Clone, Copy)]
struct Wanted {
    numeric: bool,
    optional: bool,
}

fn holds_numbers(mut shape: &'static Shape) -> bool {
    for _ in 0..8 {
        match shape.core() {
            Shape::List { item, .. } | Shape::Map { value: item, .. } => shape = item,
            core => return matches!(core, Shape::Integer { .. } | Shape::Float),
        }
    }
    false
}

impl Reader<'_> {
    pub fn ground(&mut self, at: At) {
        let (Some(source), Some(field)) = (self.source, at.field()) else { return };
        let optional = matches!(field.shape().bare(), Shape::Option(_));
        let wanted = Wanted { numeric: holds_numbers(field.shape()), optional };
        self.field_by(at, |reader, node| reader.find_in(source, node.index(), wanted));
    }

    fn find_in(&mut self, source: &Source, at: usize, wanted: Wanted) {
        let doc = self.doc;
        let found = match doc.kind(at) {
            Kind::List => {
                let find = |(index, item)| {
                    self.under(Step::Index(index), |r| r.find_in(source, item, wanted))
                };
                return doc.items(at).enumerate().for_each(find);
            }
            Kind::Object => {
                let find = |key| self.under(Step::Key(key), |r| r.find_in(source, key + 1, wanted));
                return doc.keys(at).for_each(find);
            }
            Kind::Number => source.find_number(doc.raw(at)),
            kind if kind.is_text() => match doc.string(at).trim() {
                "" => return,
                text if wanted.numeric && is_number(text) => source.find_number(text),
                text => source.find_text(text),
            },
            _ => return,
        };
        match found {
            Some(span) => self.spans.push((String::new(), span)),
            None => self.report(|reader| {
                let or_null = if wanted.optional { ", or null if it has none" } else { "" };
                let issue = reader.issue(
                    "grounded",
                    Node::new(at),
                    format!("a value copied from the document{or_null}"),
                );
                // Told only what is expected, a small model repeats its value.
                Issue { message: Some(format!("{} is not in the document", issue.found)), ..issue }
            }),
        }
    }
}
