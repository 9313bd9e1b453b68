//! The order in which flattened fields take their keys from the object that they share.

use super::{Body, Field, Shape};

/// Which keys a flattened value takes. One that takes more is read later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Appetite {
    OwnKeys,
    /// Another crate's struct. It is shown every free key, since any may be an alias.
    ForeignKeys,
    /// Its own and all that are left, as a struct with a flattened map does.
    OwnAndRest,
    /// All that are left, as a map does.
    Rest,
}

/// How many flattened types deep a map is looked for. A type may flatten itself.
const DEPTH: usize = 8;

impl Body {
    /// The indices of the flattened fields, in the order in which they are read.
    pub fn flatten_order(&'static self) -> Vec<usize> {
        let fields = self.fields();
        let mut order: Vec<_> = (0..fields.len()).filter(|&at| fields[at].is_flatten()).collect();
        order.sort_by_cached_key(|&at| fields[at].appetite(DEPTH));
        order
    }

    fn appetite(&'static self, depth: usize) -> Appetite {
        let most = match (self, self.inner()) {
            _ if depth == 0 => None,
            (_, Some(field)) => return field.appetite(depth - 1),
            (Self::Enum(body), _) => body.variants.iter().map(|v| v.body.appetite(depth)).max(),
            _ => {
                let flattened = self.fields().iter().filter(|field| field.is_flatten());
                flattened.map(|field| field.appetite(depth - 1)).max()
            }
        };
        most.map_or(Appetite::OwnKeys, |most| most.min(Appetite::OwnAndRest))
    }
}

impl Field {
    fn appetite(&self, depth: usize) -> Appetite {
        match self.shape().core() {
            // A function with no `wire` type may be looking for keys of its own.
            Shape::Any if self.has_function => Appetite::OwnAndRest,
            Shape::Map { .. } | Shape::Any => Appetite::Rest,
            Shape::Foreign(foreign) => (foreign.appetite)(),
            shape => shape.body().appetite(depth),
        }
    }
}
