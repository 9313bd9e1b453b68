//! `#[llm(grounded)]`: each string and number in the field must occur in the source.

use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::{Kind, is_number};
use crate::read::{At, Node, Reader, Step};
use crate::report::Issue;
use crate::report::Path;
use crate::shape::{Body, Field, Shape};

impl Reader<'_> {
    pub fn ground(&mut self, at: At) {
        let (Some(source), Some(field)) = (self.source, at.field()) else { return };
        self.field_by(at, |reader, node| reader.find_in(source, node.index(), field.shape()));
    }

    /// Where the reply strays from `shape`, all that it holds is looked for.
    fn find_in(&mut self, source: &Source, at: usize, shape: &'static Shape) {
        let (doc, core) = (self.doc, shape.core());
        let under = |reader: &mut Self, step, at, shape| {
            reader.under(step, |reader| reader.find_in(source, at, shape));
        };
        match (doc.kind(at), core) {
            (Kind::List, _) => {
                for (index, item) in doc.items(at).enumerate() {
                    match core {
                        Shape::Map { value, .. } if let Some((key, item)) = self.pair(item) => {
                            under(self, Step::Key(key), item, value);
                        }
                        Shape::List { item: shape, .. } => {
                            under(self, Step::Index(index), item, shape);
                        }
                        Shape::Text | Shape::Float | Shape::Integer { .. } => {
                            under(self, Step::Here, item, shape);
                        }
                        _ => under(self, Step::Index(index), item, &Shape::Any),
                    }
                }
            }
            (Kind::Null | Kind::Absent, _) => {}
            (Kind::Object, Shape::Map { value, .. }) => {
                doc.keys(at).for_each(|key| under(self, Step::Key(key), key + 1, value));
            }
            (Kind::Object, _) => {
                let fields = plain_fields(core);
                let field = |reader: &Self, key| Some(&fields[reader.field_index(key, fields)?]);
                let is_typed = doc.keys(at).any(|key| field(self, key).is_some());
                for key in doc.keys(at) {
                    match field(self, key) {
                        Some(field) if field.grounded => {}
                        Some(field) => under(self, Step::Name(field.name), key + 1, field.shape()),
                        None if is_typed => {}
                        None => under(self, Step::Key(key), key + 1, &Shape::Any),
                    }
                }
            }
            (_, Shape::List { item, .. }) => {
                self.under(Step::Index(0), |reader| reader.find_scalar(source, at, item));
            }
            _ => self.find_scalar(source, at, shape),
        }
    }

    fn find_scalar(&mut self, source: &Source, at: usize, shape: &'static Shape) {
        let doc = self.doc;
        let is_numeric = matches!(shape.core(), Shape::Integer { .. } | Shape::Float);
        let kind = match doc.kind(at) {
            Kind::Number if !matches!(shape.core(), Shape::Text) => SoughtKind::Number,
            kind if kind.is_text() && is_numeric && is_number(doc.string(at).trim()) => {
                SoughtKind::Number
            }
            kind if matches!(shape.core(), Shape::Foreign(_)) && kind.is_text() => {
                SoughtKind::TextOrDate
            }
            kind if kind.is_text() || kind == Kind::Number => SoughtKind::Text,
            _ => return,
        };
        let value = doc.string(at).trim().to_owned();
        if value.is_empty() {
            return;
        }
        match source.locate(&[Sought { path: Path::default(), value, kind }]).pop() {
            Some(Evidence::Present { span, .. }) => {
                self.spans.extend(span.map(|span| (String::new(), span)))
            }
            _ => self.report(|reader| {
                let is_optional = matches!(shape.bare(), Shape::Option(_));
                let or_null = if is_optional { ", or null if it has none" } else { "" };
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

/// A struct's fields, if they account for all of its keys.
fn plain_fields(shape: &'static Shape) -> &'static [Field] {
    match shape.body() {
        Body::Object(object) if !object.has_flatten => object.fields,
        _ => &[],
    }
}
