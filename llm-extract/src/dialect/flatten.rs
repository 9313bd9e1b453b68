//! Checks at compile time that flattened fields are objects, and that their keys do not clash.

use super::check::bare;
use super::message::{Message, Problem};
use crate::shape::{Body, Field, Shape, Tagging, hash};

/// The error for the first flattened field or internally tagged newtype of `shape` that cannot be
/// read. The message is empty if there is none.
pub const fn check_flatten(shape: &'static Shape) -> Message {
    let Shape::Named(named) = shape else { return Message::EMPTY };
    let mut keys = Keys { owner: named.name, seen: [0; 512], len: 0, problem: Message::EMPTY };
    let Body::Enum(body) = &named.body else {
        keys.body(&named.body, "");
        return keys.problem;
    };
    let mut variants = body.variants;
    while let [variant, rest @ ..] = variants {
        keys.len = 0;
        match (body.tagging, &variant.body) {
            (Tagging::Internal { tag }, _) if !variant.untagged => {
                keys.add(tag);
                keys.body(&variant.body, variant.name);
            }
            (_, Body::Object(_)) => keys.body(&variant.body, variant.name),
            _ => {}
        }
        variants = rest;
    }
    keys.problem
}

/// The keys of one object.
struct Keys {
    owner: &'static str,
    seen: [u64; 512],
    len: usize,
    problem: Message,
}

impl Keys {
    const fn refuse(&mut self, problem: Problem<'_>, name: &str) {
        if self.problem.is_empty() {
            let mut path = Message::EMPTY;
            self.problem =
                problem.message(None, path.push(self.owner).push(".").push(name).as_str());
        }
    }

    const fn add(&mut self, name: &str) {
        let (id, mut index) = (hash(name), 0);
        while index < self.len {
            if self.seen[index] == id {
                return self.refuse(Problem::DuplicateKey, name);
            }
            index += 1;
        }
        if self.len < self.seen.len() {
            self.seen[self.len] = id;
            self.len += 1;
        }
    }

    const fn body(&mut self, body: &'static Body, name: &str) {
        if let Some(field) = body.inner() {
            return self.merge(field, name);
        }
        let mut fields = match body {
            Body::Tuple(_) => return self.refuse(Problem::NotAnObject, name),
            _ => body.fields(),
        };
        while let [field, rest @ ..] = fields {
            if field.is_flatten() {
                self.merge(field, field.name)
            } else {
                self.add(field.name)
            }
            fields = rest;
        }
    }

    const fn merge(&mut self, field: &Field, name: &str) {
        let Some(mut shape) = field.link.known else { return };
        if field.marks.is_quoted {
            return self.refuse(Problem::NotAnObject, name);
        }
        while let Shape::Option(inner) = bare(shape) {
            shape = inner;
        }
        match bare(shape) {
            Shape::Named(named) => self.body(&named.body, name),
            Shape::Map { .. } | Shape::Any | Shape::Foreign(_) | Shape::Null => {}
            _ => self.refuse(Problem::NotAnObject, name),
        }
    }
}
