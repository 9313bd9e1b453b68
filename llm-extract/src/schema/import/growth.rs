//! Refuses references that would make a check run for ever, or for far too long.

use super::keywords::AppliesTo;
use super::survey::{Id, Survey};
use super::{MAX_DEPTH, MAX_SCHEMAS};
use crate::schema::SchemaError;

/// The longest chain of `$ref`s and combinators that may apply to one value. The validator uses
/// stack for each of them at each level of a reply.
const LONGEST_CHAIN: usize = 32;

/// The size of a schema with each reference written out. A recursion counts as one schema.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    schemas: usize,
    depth: usize,
}

impl Survey<'_> {
    pub(super) fn check_growth(&self) -> Result<(), SchemaError> {
        let (mut chains, mut extents) = (vec![None; self.all.len()], vec![None; self.all.len()]);
        self.used().try_for_each(|id| {
            self.chain(id, &mut Vec::new(), &mut chains)?;
            self.extent(id, 1, &mut extents).map(drop)
        })
    }

    /// The length of the longest chain of subschemas that starts at this one and applies to a
    /// single value.
    fn chain(
        &self,
        id: Id,
        path: &mut Vec<Id>,
        known: &mut [Option<usize>],
    ) -> Result<usize, SchemaError> {
        if let Some(start) = path.iter().position(|&earlier| earlier == id) {
            let referrer = path[start..].iter().rfind(|&&it| self.all[it].target.is_some());
            let why = "it leads back to itself without going into a property or an item";
            return Err(self.refuse(*referrer.unwrap_or(&id), "$ref", why));
        }
        if path.len() + known[id].unwrap_or(1) > LONGEST_CHAIN {
            let why = format!("more than {LONGEST_CHAIN} schemas in a row apply to one value");
            return Err(self.refuse_whole(id, &why));
        }
        if let Some(length) = known[id] {
            return Ok(length);
        }
        path.push(id);
        let mut length = 1;
        for (next, _) in self.all[id].applies.iter().filter(|(_, to)| *to == AppliesTo::SameValue) {
            length = length.max(1 + self.chain(*next, path, known)?);
        }
        path.pop();
        known[id] = Some(length);
        Ok(length)
    }

    fn extent(
        &self,
        id: Id,
        level: usize,
        known: &mut [Option<Extent>],
    ) -> Result<Extent, SchemaError> {
        if level + known[id].unwrap_or_default().depth > MAX_DEPTH {
            return Err(self.too_deep(id));
        }
        if let Some(extent) = known[id] {
            return Ok(extent);
        }
        let mut extent = Extent { schemas: 1, depth: 0 };
        known[id] = Some(extent);
        for &(next, _) in &self.all[id].applies {
            let Extent { schemas, depth } = self.extent(next, level + 1, known)?;
            extent =
                Extent { schemas: extent.schemas + schemas, depth: extent.depth.max(depth + 1) };
            if extent.schemas > MAX_SCHEMAS {
                return Err(self.too_large(id));
            }
        }
        known[id] = Some(extent);
        Ok(extent)
    }

    pub(super) fn too_deep(&self, id: Id) -> SchemaError {
        let why = format!("with each `$ref` written out, it is over {MAX_DEPTH} schemas deep");
        self.refuse_whole(id, &why)
    }

    pub(super) fn too_large(&self, id: Id) -> SchemaError {
        let why =
            format!("with each `$ref` and union written out, it has over {MAX_SCHEMAS} schemas");
        self.refuse_whole(id, &why)
    }
}
