//! Checks at compile time that a provider would accept a type's schema.
//!
//! It counts the properties, unions and so on that `schema::lower` would write, and
//! `schema::limits` counts them again at run time. Some parts cannot be seen here: other crates'
//! types, levels past the depth limit, and the copies of an object that a flattened enum makes. So
//! a count may be too low, but is never too high.

use super::message::{Message, Problem};
use super::{Counted, Dialect, LARGE_ENUM, Recursion};
use crate::shape::{Body, Enum, Field, Link, Named, Presence, Shape, Tagging};

/// The first reason that `dialect` would refuse `shape`, or an empty message.
pub const fn check(shape: &'static Shape, dialect: Dialect) -> Message {
    // The first walk finds the recursive types and counts the unions that cannot be avoided. The
    // rest of the dialect's allowance of unions is then spent on `Option`s.
    let mut survey = Walk::new(dialect);
    survey.root(shape);
    let mut walk = Walk::new(dialect);
    (walk.recursive, walk.recursive_len) = (survey.recursive, survey.recursive_len);
    if let Some(max) = dialect.limit(Counted::Unions) {
        walk.spare_unions = max.saturating_sub(survey.counts[Counted::Unions as usize].total);
    }
    walk.root(shape);
    let mut limits = dialect.profile().limits;
    while let (true, [limit, rest @ ..]) = (walk.problem.is_empty(), limits) {
        let count = &walk.counts[limit.0 as usize];
        if count.total > limit.1 {
            return Problem::Over(limit, count.total).message(Some(dialect), count.first.as_str());
        }
        limits = rest;
    }
    walk.problem
}

#[derive(Clone, Copy)]
struct Count {
    total: usize,
    /// The path of the first field that was over the limit.
    first: Message,
}

struct Walk {
    dialect: Dialect,
    path: Message,
    problem: Message,
    counts: [Count; Counted::KINDS],
    depth: usize,
    spare_unions: usize,
    /// The types being walked, each with the value of `exits` on entry.
    stack: [(u64, usize); 32],
    stack_len: usize,
    /// How many lists and optional fields are on the current path. Each is a place where a
    /// recursive value can end.
    exits: usize,
    recursive: [u64; 64],
    recursive_len: usize,
    walked: [bool; 64],
}

/// The shape inside any newtypes, down to the depth that is known at compile time.
pub(super) const fn bare(mut shape: &'static Shape) -> &'static Shape {
    while let Some(Field { link: Link { known: Some(inner), .. }, .. }) = shape.body().inner() {
        shape = inner;
    }
    shape
}

const fn characters(text: &str) -> usize {
    let (mut count, mut rest) = (0, text.as_bytes());
    while let [byte, tail @ ..] = rest {
        (count, rest) = (count + (*byte & 0xc0 != 0x80) as usize, tail);
    }
    count
}

/// Whether the schema of a shape is an `anyOf`.
const fn is_union(shape: &'static Shape) -> bool {
    match (bare(shape), bare(shape).body()) {
        (Shape::Option(_), _) => true,
        (_, Body::Enum(body)) => {
            let (mut labels, mut index) = (0, 0);
            while index < body.variants.len() {
                (labels, index) =
                    (labels + body.is_label(&body.variants[index]) as usize, index + 1);
            }
            body.variants.len() - labels + (labels > 0) as usize > 1
        }
        _ => false,
    }
}

impl Walk {
    const fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            path: Message::EMPTY,
            problem: Message::EMPTY,
            counts: [Count { total: 0, first: Message::EMPTY }; Counted::KINDS],
            depth: 0,
            spare_unions: 0,
            stack: [(0, 0); 32],
            stack_len: 0,
            exits: 0,
            recursive: [0; 64],
            recursive_len: 0,
            walked: [false; 64],
        }
    }

    const fn refuse(&mut self, problem: Problem<'_>) {
        if self.problem.is_empty() {
            self.problem = problem.message(Some(self.dialect), self.path.as_str());
        }
    }

    const fn reach(&mut self, which: Counted, total: usize) {
        let count = &mut self.counts[which as usize];
        if total > count.total {
            count.total = total;
            let is_over = matches!(self.dialect.limit(which), Some(max) if total > max);
            if is_over && count.first.is_empty() {
                count.first = self.path;
            }
        }
    }

    const fn add(&mut self, which: Counted, amount: usize) {
        self.reach(which, self.counts[which as usize].total + amount);
    }

    const fn root(&mut self, shape: &'static Shape) {
        self.path.push(if let Shape::Named(named) = shape { named.name } else { "value" });
        let is_object = match (bare(shape), bare(shape).body()) {
            (Shape::Tuple(_) | Shape::Foreign(_), _) | (_, Body::Object(_) | Body::Tuple(_)) => {
                true
            }
            (_, Body::Enum(body)) => body.variants.len() == 1,
            _ => false,
        };
        if !is_object {
            self.enter_object();
            self.count_property("value", is_union(shape));
        }
        self.shape(shape, false);
    }

    const fn enter_object(&mut self) {
        self.depth += 1;
        self.reach(Counted::Depth, self.depth);
    }

    /// Counts the `{"quote", "value"}` object that wraps the field `name`.
    const fn enter_quoted(&mut self, name: &str) {
        let path = self.path.len;
        self.path.push(".").push(name);
        self.enter_object();
        self.count_property("quote", false);
        self.count_property("value", false);
        self.path.len = path;
    }

    const fn count_property(&mut self, name: &str, union: bool) {
        self.add(Counted::Properties, 1);
        self.add(Counted::NameLength, characters(name));
        self.add(Counted::Unions, union as usize);
    }

    /// Walks a shape. `merged` is true if it is flattened into the object that is being walked.
    const fn shape(&mut self, shape: &'static Shape, merged: bool) {
        let (path, depth, exits) = (self.path.len, self.depth, self.exits);
        match shape {
            Shape::Any | Shape::Map { .. }
                if merged && !self.dialect.profile().has_open_objects =>
            {
                self.refuse(Problem::OpenObject);
            }
            Shape::Any if !self.dialect.profile().has_free_form => self.refuse(Problem::FreeForm),
            Shape::Option(inner) => self.shape(inner, merged),
            Shape::List { item, .. } => {
                self.path.push("[]");
                self.exits += 1;
                self.shape(item, false);
            }
            Shape::Map { key, value } => {
                self.path.push("[]");
                self.exits += 1;
                self.enter_object();
                self.required("key", key);
                self.required("value", value);
            }
            Shape::Tuple(items) => {
                self.enter_object();
                let mut index = 0;
                while index < items.len() {
                    self.required(item_name(index), items[index]);
                    index += 1;
                }
            }
            Shape::Named(named) => self.named(named, merged),
            _ => {}
        }
        (self.path.len, self.depth, self.exits) = (path, depth, exits);
    }

    const fn required(&mut self, name: &str, shape: &'static Shape) {
        let path = self.path.len;
        self.path.push(".").push(name);
        self.count_property(name, is_union(shape));
        self.shape(shape, false);
        self.path.len = path;
    }

    const fn recursive_index(&self, id: u64) -> Option<usize> {
        let mut index = 0;
        while index < self.recursive_len {
            if self.recursive[index] == id {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    const fn named(&mut self, named: &'static Named, merged: bool) {
        let mut level = 0;
        while level < self.stack_len {
            if self.stack[level].0 == named.id {
                return self.recursion(named.id, self.stack[level].1 == self.exits);
            }
            level += 1;
        }
        // A recursive type goes in `$defs`, so it is counted once, and its depth starts again at
        // zero.
        if let Some(index) = self.recursive_index(named.id) {
            if self.walked[index] {
                return;
            }
            (self.walked[index], self.depth) = (true, 0);
        }
        self.stack[self.stack_len] = (named.id, self.exits);
        self.stack_len += 1;
        self.body(&named.body, merged);
        self.stack_len -= 1;
    }

    const fn recursion(&mut self, id: u64, always: bool) {
        if self.recursive_index(id).is_none() && self.recursive_len < self.recursive.len() {
            (self.recursive[self.recursive_len], self.walked[self.recursive_len]) = (id, true);
            self.recursive_len += 1;
        }
        match self.dialect.profile().recursion {
            Recursion::Never => self.refuse(Problem::Recursive),
            Recursion::IfItCanEnd if always => self.refuse(Problem::AlwaysRecursive),
            _ => {}
        }
    }

    const fn body(&mut self, body: &'static Body, merged: bool) {
        let (depth, fields) = (self.depth, body.fields());
        if let Body::Enum(body) = body {
            return self.variants(body, merged);
        }
        if !merged && matches!(body, Body::Object(_) | Body::Tuple(_)) {
            self.enter_object();
        }
        let mut index = 0;
        while index < fields.len() {
            let outside = self.depth;
            if fields[index].marks.is_quoted && !fields[index].hidden {
                self.enter_quoted(fields[index].name);
            }
            match (body, fields[index].link.known) {
                (_, None) => {}
                _ if fields[index].hidden => {}
                (Body::Object(_), Some(shape)) => self.field(&fields[index], shape),
                (Body::Tuple(_), Some(shape)) => self.required(item_name(index), shape),
                (_, Some(shape)) => self.shape(shape, merged),
            }
            self.depth = outside;
            index += 1;
        }
        self.depth = depth;
    }

    const fn field(&mut self, field: &Field, shape: &'static Shape) {
        if field.is_flatten() {
            return self.shape(shape, true);
        }
        let (path, exits) = (self.path.len, self.exits);
        self.path.push(".").push(field.name);
        if matches!(field.presence, Presence::Patch) && self.dialect.profile().requires_all {
            self.refuse(Problem::Patch);
        }
        let (union, optional) = match (bare(shape), field.presence) {
            (Shape::Option(_), Presence::Patch) => (true, true),
            (Shape::Option(inner), Presence::Value) => (is_union(inner), false),
            (Shape::Option(_), Presence::Key | Presence::DefaultFn) => (true, false),
            (Shape::Option(inner), _) if is_union(inner) => (true, false),
            (Shape::Option(_), _) if self.spare_unions > 0 => {
                self.spare_unions -= 1;
                (true, false)
            }
            (Shape::Option(_), _) => (false, true),
            _ => (is_union(shape), field.has_default()),
        };
        let may_be_absent = field.has_default()
            || matches!((bare(shape), field.presence), (Shape::Option(_), Presence::ByType));
        self.exits += may_be_absent as usize;
        self.count_property(field.name, union);
        self.add(Counted::Optionals, optional as usize);
        self.shape(shape, false);
        (self.path.len, self.exits) = (path, exits);
    }

    const fn variants(&mut self, body: &'static Enum, merged: bool) {
        let (mut labels, mut length, mut index) = (0, 0, 0);
        while index < body.variants.len() {
            let (variant, path, depth) = (&body.variants[index], self.path.len, self.depth);
            if variant.hidden {
                // It is not in the schema.
            } else if body.is_label(variant) {
                (labels, length) = (labels + 1, length + characters(variant.name));
            } else if variant.untagged {
                self.body(&variant.body, merged);
            } else {
                if !merged {
                    self.enter_object();
                }
                match body.tagging {
                    Tagging::External => self.content(variant.name, &variant.body),
                    Tagging::Internal { tag } => {
                        self.tag(tag, variant.name);
                        self.body(&variant.body, true);
                    }
                    Tagging::Adjacent { tag, content } => {
                        self.tag(tag, variant.name);
                        if !variant.is_unit() {
                            self.content(content, &variant.body);
                        }
                    }
                }
            }
            (self.path.len, self.depth, index) = (path, depth, index + 1);
        }
        self.add(Counted::EnumValues, labels);
        self.add(Counted::NameLength, length);
        if labels > LARGE_ENUM {
            self.reach(Counted::EnumLength, length);
        }
    }

    const fn tag(&mut self, tag: &str, variant: &str) {
        self.count_property(tag, false);
        self.add(Counted::EnumValues, 1);
        self.add(Counted::NameLength, characters(variant));
    }

    const fn content(&mut self, key: &str, body: &'static Body) {
        self.path.push(".").push(key);
        let union = match body.inner() {
            Some(Field { link: Link { known: Some(shape), .. }, .. }) => is_union(shape),
            _ => false,
        };
        self.count_property(key, union);
        self.body(body, false);
    }
}

/// The key of a tuple's item. Only its length matters here, so a placeholder does after the ninth.
const fn item_name(index: usize) -> &'static str {
    let names = ["item1", "item2", "item3", "item4", "item5", "item6", "item7", "item8", "item9"];
    if index < names.len() { names[index] } else { "itemNN" }
}
