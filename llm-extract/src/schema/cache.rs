//! Builds each type's schemas and prompts once.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::model::plain_name;
use super::{Document, Form, Schema, SchemaError, build, emit, limits, lower, notation};
use crate::dialect::Dialect;
use crate::shape::{Body, Describe, Named, Shape, Zero, shape_of};

/// All that is derived from one type's shape.
pub(crate) struct Described {
    pub name: &'static str,
    pub document: Document,
    pub has_checks: bool,
    pub has_grounded: bool,
    /// Whether a business rule sits on a type that is converted, and gone after reading.
    pub has_converted_rules: bool,
    forms: [OnceLock<Lowered>; 7],
}

struct Lowered {
    document: Document,
    prompt: OnceLock<Arc<str>>,
    schema: OnceLock<Result<Schema, SchemaError>>,
}

pub(crate) fn described<T: Describe>() -> &'static Described {
    lookup(TypeId::of::<T>(), shape_of::<T, Zero>())
}

fn lookup(id: TypeId, shape: &'static Shape) -> &'static Described {
    // A program has a fixed set of types, so leaking one entry for each is bounded.
    static CACHE: RwLock<BTreeMap<TypeId, &Described>> = RwLock::new(BTreeMap::new());
    if let Some(known) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
        return known;
    }
    // Built outside the lock: it runs the user's expressions, which may ask for a schema.
    let new = Described::new(shape);
    let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
    cache.entry(id).or_insert_with(|| Box::leak(Box::new(new)))
}

/// The derived type that a shape is, or is a container of.
fn name(shape: &'static Shape) -> &'static str {
    match shape {
        Shape::Named(named) => named.name,
        Shape::Option(item) | Shape::List { item, .. } | Shape::Map { value: item, .. } => {
            name(item)
        }
        _ => "value",
    }
}

impl Described {
    fn new(shape: &'static Shape) -> Self {
        let (name, types) = (name(shape), shape.named_types());
        let converts_rules = |named: &&'static Named| {
            let is_converted = matches!(named.body, Body::Converted(_));
            let converted = named.fields().filter(|field| is_converted || field.has_function);
            converted.flat_map(|field| field.shape().named_types()).any(|inner| inner.has_rule)
        };
        Self {
            name,
            document: build::build(name, shape),
            has_checks: types.iter().any(|named| named.has_checks),
            has_grounded: types.iter().any(|named| named.fields().any(|field| field.grounded)),
            has_converted_rules: types.iter().any(converts_rules),
            forms: Default::default(),
        }
    }

    fn form(&self, form: Form) -> &Lowered {
        let slot = match form {
            Form::Free => 0,
            Form::Object => 1,
            Form::Lowered(dialect) => 2 + dialect as usize,
        };
        self.forms[slot].get_or_init(|| Lowered {
            document: lower::lower(&self.document, form),
            prompt: OnceLock::new(),
            schema: OnceLock::new(),
        })
    }

    pub fn lowered(&self, form: Form) -> &Document {
        &self.form(form).document
    }

    pub fn is_wrapped(&self, form: Form) -> bool {
        self.lowered(form).wrapped
    }

    pub fn prompt(&self, form: Form) -> Arc<str> {
        let Lowered { document, prompt, .. } = self.form(form);
        prompt.get_or_init(|| notation::prompt(document, form).into()).clone()
    }

    pub fn schema(&self, dialect: Dialect) -> Result<Schema, SchemaError> {
        let Lowered { document, schema, .. } = self.form(Form::Lowered(dialect));
        let build = || {
            limits::check(document)?;
            let name = plain_name(self.name).chars().take(64).collect();
            Ok(Schema(Arc::new((name, emit::emit(document)))))
        };
        schema.get_or_init(build).clone()
    }
}
