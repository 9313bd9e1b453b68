//! The type to read, behind `dyn`, so that a parse is compiled once and not for each type.

use std::any::Any;

use super::Parsed;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::output::LlmOutput;
use crate::read::{Node, Reader};
use crate::report::{FailureKind, Rejection, Repair};
use crate::schema::{Described, described};
use crate::shape::{Shape, Zero, shape_of};

/// A place for one value.
pub(super) trait Target {
    fn shape(&self) -> &'static Shape;

    fn described(&self) -> &'static Described;

    fn read(&mut self, reader: &mut Reader<'_>, node: Node);

    /// The verdict of the business rules, or `None` if no value was read.
    fn rules(&self) -> Option<Result<(), Rejection>>;

    fn take(&mut self) -> Box<dyn Any + Send + Sync>;
}

impl<T: LlmOutput> Target for Option<T> {
    fn shape(&self) -> &'static Shape {
        shape_of::<T, Zero>()
    }

    fn described(&self) -> &'static Described {
        described::<T>()
    }

    fn read(&mut self, reader: &mut Reader<'_>, node: Node) {
        *self = T::read(reader, node);
    }

    fn rules(&self) -> Option<Result<(), Rejection>> {
        Some(T::rules(self.as_ref()?))
    }

    fn take(&mut self) -> Box<dyn Any + Send + Sync> {
        match self.take() {
            Some(value) => Box::new(value),
            None => Box::new(()),
        }
    }
}

/// All of a successful parse but its value.
pub(super) struct Notes {
    pub repairs: Vec<Repair>,
    pub grounding: Grounding,
    /// The answer as JSON, if that was asked for.
    pub json: String,
}

/// Has `run` fill a place for a `T`.
#[inline]
pub(super) fn fill<T: LlmOutput>(
    run: impl FnOnce(&mut dyn Target) -> Result<Notes, Failure>,
) -> Result<(Parsed<T>, String), Failure> {
    let mut place = None::<T>;
    let Notes { repairs, grounding, json } = run(&mut place)?;
    match place {
        Some(value) => Ok((Parsed { value, repairs, grounding }, json)),
        None => Err(Failure::new(FailureKind::NoValue, "the reply holds no answer")),
    }
}
