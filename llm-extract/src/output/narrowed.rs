//! An output with one field limited to values that are known only at run time.

use std::sync::Arc;

use super::{Expected, Output, SharedOutput};
use crate::read::{Allowed, Node, Outline, Reader};
use crate::report::Rejection;
use crate::schema::{Described, SchemaError};

pub(super) struct Narrowed<T> {
    wider: SharedOutput<T>,
    allowed: Arc<Allowed>,
    described: Described,
}

impl<T: 'static> Narrowed<T> {
    pub fn shared(
        wider: SharedOutput<T>,
        allowed: Arc<Allowed>,
    ) -> Result<SharedOutput<T>, SchemaError> {
        let described = wider.expected().described().narrowed(&allowed.keys, &allowed.values)?;
        Ok(Arc::new(Self { wider, allowed, described }))
    }
}

impl<T> Output<T> for Narrowed<T> {
    fn expected(&self) -> &dyn Expected {
        self
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<T> {
        self.allowed.read(reader, node, |reader, node| self.wider.read(reader, node))
    }

    fn rules(&self, value: &T) -> Result<(), Rejection> {
        self.wider.rules(value)
    }
}

impl<T> Expected for Narrowed<T> {
    fn described(&self) -> &Described {
        &self.described
    }

    fn is_struct(&self) -> bool {
        self.wider.expected().is_struct()
    }

    fn is_list(&self) -> bool {
        self.wider.expected().is_list()
    }

    fn may_be_empty(&self) -> bool {
        self.wider.expected().may_be_empty()
    }

    /// If the root itself is narrowed, it is now a label, which the model may give without quotes.
    fn outlines(&self) -> [Outline<'_>; 2] {
        self.wider.expected().outlines().map(|mut outline| {
            if self.allowed.keys.is_empty() && std::mem::take(&mut outline.text) {
                outline.labels.extend(self.allowed.spellings().map(|it| (it, it)));
            }
            outline
        })
    }

    fn keys(&self) -> Vec<&str> {
        self.wider.expected().keys()
    }
}
