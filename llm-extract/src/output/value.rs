//! An output type behind a trait object, so that later code treats derived and loaded types alike.

use std::sync::Arc;

use super::LlmOutput;
use crate::read::{Node, Outline, Reader};
use crate::report::Rejection;
use crate::schema::{Described, described};
use crate::shape::{Body, Shape, Zero, shape_of};

/// Describes the type that the model is asked for, and reads a `T` from its answer.
pub(crate) trait Output<T>: Send + Sync {
    fn expected(&self) -> &dyn Expected;

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<T>;

    /// Runs the business rules. Only a derived type has any.
    fn rules(&self, _: &T) -> Result<(), Rejection> {
        Ok(())
    }
}

pub(crate) type SharedOutput<T> = Arc<dyn Output<T>>;

/// The part of an [`Output`] that does not depend on `T`: the schema for the model, and the facts
/// that the parser uses to tell the answer from other JSON.
pub(crate) trait Expected: Send + Sync {
    fn described(&self) -> &Described;

    /// The type's name, or an empty string. A derived type gives it without building its schema.
    fn name(&self) -> &str {
        self.described().name()
    }

    /// Whether it is always an object with known keys.
    fn is_struct(&self) -> bool;

    fn is_list(&self) -> bool;

    /// Whether `{}` is valid, assuming that the type accepts objects at all.
    fn may_be_empty(&self) -> bool;

    /// The outline of its root, and that of the root's items.
    fn outlines(&self) -> [Outline<'_>; 2];

    /// The keys of its objects, at any depth.
    fn keys(&self) -> Vec<&str>;
}

/// The output of every type that is `LlmOutput`.
pub(crate) struct Derived;

impl<T: LlmOutput> Output<T> for Derived {
    #[inline]
    fn expected(&self) -> &dyn Expected {
        expected::<T>()
    }

    #[inline]
    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<T> {
        T::read(reader, node)
    }

    #[inline]
    fn rules(&self, value: &T) -> Result<(), Rejection> {
        T::rules(value)
    }
}

#[inline]
pub(crate) fn expected<T: LlmOutput>() -> &'static dyn Expected {
    const { &Shaped { shape: shape_of::<T, Zero>(), described: described::<T> } }
}

struct Shaped {
    shape: &'static Shape,
    /// A plain parse never needs the schema, so it is not built until something does.
    described: fn() -> &'static Described,
}

impl Expected for Shaped {
    fn described(&self) -> &Described {
        (self.described)()
    }

    fn name(&self) -> &str {
        if let Shape::Named(named) = self.shape { named.name } else { "" }
    }

    fn is_struct(&self) -> bool {
        matches!(self.shape.body(), Body::Object(_))
    }

    fn is_list(&self) -> bool {
        matches!(self.shape.core(), Shape::List { .. })
    }

    fn may_be_empty(&self) -> bool {
        match self.shape.core().body() {
            Body::Object(object) => object
                .fields
                .iter()
                .all(|f| f.has_default() || f.is_flatten() || f.shape().may_be_absent()),
            _ => true,
        }
    }

    fn outlines(&self) -> [Outline<'_>; 2] {
        let root = Outline::of(self.shape);
        let items = root.of_items();
        [root, items]
    }

    fn keys(&self) -> Vec<&str> {
        let types = self.shape.named_types().into_iter();
        types.flat_map(|named| named.fields()).map(|field| field.name).collect()
    }
}
