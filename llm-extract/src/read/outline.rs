//! What the outermost level of a type can look like. The parser uses this to tell the answer from
//! other JSON in a reply.

use super::{Naming, alike};
use crate::json::{Doc, Kind};
use crate::schema::{QUOTE, VALUE};
use crate::shape::{Body, Shape, Tagging};

#[derive(Default)]
pub(crate) struct Outline<'a> {
    /// The keys of its objects, without aliases.
    pub keys: Vec<&'a str>,
    aliases: Vec<&'a str>,
    /// The labels that it accepts, each with the name of its variant.
    pub labels: Vec<(&'a str, &'a str)>,
    pub naming: Naming<'a>,
    pub object: bool,
    pub any_key: bool,
    pub list: bool,
    pub items: Vec<&'static Shape>,
    pub boolean: bool,
    pub integer: bool,
    pub float: bool,
    pub text: bool,
    seen: Vec<std::any::TypeId>,
}

impl Outline<'_> {
    pub fn of(shape: &'static Shape) -> Self {
        let mut outline = Self::default();
        outline.add_shape(shape, false);
        outline
    }

    pub fn of_body(body: &'static Body) -> Self {
        let mut outline = Self::default();
        outline.add_body(body, false);
        outline
    }

    /// The outline of the items of its lists.
    pub fn of_items(&self) -> Self {
        let mut outline = Self::default();
        self.items.iter().for_each(|item| outline.add_shape(item, false));
        outline
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys.iter().chain(&self.aliases).any(|name| *name == key || alike(name, key))
    }

    pub fn takes_numbers(&self) -> bool {
        self.integer || self.float
    }

    /// Whether the type is a label, a boolean or a number, which a model may give without JSON.
    pub fn is_bare(&self) -> bool {
        !self.text && (!self.labels.is_empty() || self.boolean || self.takes_numbers())
    }

    /// Whether any object in the value at `root` has one of its keys.
    pub fn is_named_in(&self, doc: Doc<'_>, root: usize) -> bool {
        let objects = (root..doc.after(root)).filter(|&at| doc.kind(at) == Kind::Object);
        !self.keys.is_empty()
            && objects.flat_map(|at| doc.keys(at)).any(|key| self.has_key(&doc.string(key)))
    }

    /// Adds what a shape accepts. `merged` is true if the shape is flattened, which makes its
    /// labels keys.
    fn add_shape(&mut self, shape: &'static Shape, merged: bool) {
        match shape {
            Shape::Null => {}
            Shape::Bool => self.boolean = true,
            Shape::Integer { .. } => self.integer = true,
            Shape::Float => self.float = true,
            Shape::Text | Shape::Char => self.text = true,
            Shape::Any | Shape::Foreign(_) if !merged => {
                (self.object, self.any_key, self.list, self.text, self.float) =
                    (true, true, true, true, true);
                self.items.push(shape);
            }
            Shape::Map { .. } | Shape::Any | Shape::Foreign(_) => {
                (self.object, self.any_key) = (true, true)
            }
            Shape::Option(inner) => self.add_shape(inner, merged),
            Shape::List { item, .. } => self.add_list([*item]),
            Shape::Tuple(items) => self.add_list(items.iter().copied()),
            Shape::Named(named) if self.seen.contains(&named.type_id) => {}
            Shape::Named(named) => {
                self.seen.push(named.type_id);
                self.naming.type_names.push(named.name);
                self.add_body(&named.body, merged);
            }
        }
    }

    fn add_list(&mut self, items: impl IntoIterator<Item = &'static Shape>) {
        self.list = true;
        for item in items {
            self.items.push(item);
            if let Shape::Named(named) = item {
                self.naming.type_names.push(named.name);
            }
        }
    }

    /// Adds the `{"quote", "value"}` object of a `grounded(quote)` value.
    pub fn add_quoted(&mut self) {
        self.add_key(QUOTE, &[]);
        self.add_key(VALUE, &[]);
    }

    fn add_key(&mut self, name: &'static str, aliases: &[&'static str]) {
        self.object = true;
        self.keys.push(name);
        self.aliases.extend(aliases);
    }

    fn add_body(&mut self, body: &'static Body, merged: bool) {
        match body {
            Body::Unit => {}
            _ if body.inner().is_some_and(|field| field.marks.is_quoted) => self.add_quoted(),
            Body::Newtype(field) | Body::Transparent(field) | Body::Converted(field) => {
                self.add_shape(field.shape(), merged);
            }
            Body::Tuple(fields) => self.add_list(fields.iter().map(|field| field.shape())),
            Body::Object(object) => {
                self.object = true;
                for field in object.fields {
                    match field.is_flatten() {
                        true => self.add_shape(field.shape(), true),
                        false if field.hidden => self.aliases.push(field.name),
                        false => self.add_key(field.name, field.aliases),
                    }
                }
            }
            Body::Enum(body) => {
                for variant in body.variants {
                    match body.tagging {
                        _ if variant.untagged => self.add_body(&variant.body, merged),
                        _ if body.is_label(variant) && !merged => {
                            let names = variant.aliases.iter().chain([&variant.name]);
                            self.labels.extend(names.map(|&name| (name, variant.name)));
                        }
                        Tagging::External => self.add_key(variant.name, variant.aliases),
                        Tagging::Adjacent { tag, content } => self.add_key(tag, &[content]),
                        Tagging::Internal { tag } => {
                            self.add_key(tag, &[]);
                            self.add_body(&variant.body, true);
                        }
                    }
                }
            }
        }
    }
}
