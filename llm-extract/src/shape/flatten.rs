//! The order in which flattened fields take their keys from the object that they share.

use super::{Body, Field, Shape};

/// Which keys a flattened value takes. Those that take more are read later, so that they get only
/// what is left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeysTaken {
    OwnKeys,
    /// The keys of another crate's struct. It is given every unclaimed key, since any may be an
    /// alias.
    ForeignKeys,
    /// Its own keys and all unclaimed ones, as a struct with a flattened map does.
    OwnAndRest,
    /// All unclaimed keys, as a map does.
    Rest,
}

/// How many levels of flattened types are searched for a map. The limit is needed because a type
/// may flatten itself.
const DEPTH: usize = 8;

impl Body {
    /// The indices of the flattened fields, in the order in which they are read.
    pub fn flatten_order(&'static self) -> Vec<usize> {
        let fields = self.fields();
        let mut order: Vec<_> = (0..fields.len()).filter(|&at| fields[at].is_flatten()).collect();
        order.sort_by_cached_key(|&at| fields[at].keys_taken(DEPTH));
        order
    }

    fn keys_taken(&'static self, depth: usize) -> KeysTaken {
        let widest = match (self, self.inner()) {
            _ if depth == 0 => None,
            (_, Some(field)) => return field.keys_taken(depth - 1),
            (Self::Enum(body), _) => body.variants.iter().map(|v| v.body.keys_taken(depth)).max(),
            _ => {
                let flattened = self.fields().iter().filter(|field| field.is_flatten());
                flattened.map(|field| field.keys_taken(depth - 1)).max()
            }
        };
        widest.map_or(KeysTaken::OwnKeys, |it| it.min(KeysTaken::OwnAndRest))
    }
}

impl Field {
    fn keys_taken(&self, depth: usize) -> KeysTaken {
        match self.shape().core() {
            // A function with no `wire` type may be looking for keys of its own.
            Shape::Any if self.has_function => KeysTaken::OwnAndRest,
            Shape::Map { .. } | Shape::Any => KeysTaken::Rest,
            Shape::Foreign(foreign) => (foreign.keys_taken)(),
            shape => shape.body().keys_taken(depth),
        }
    }
}
