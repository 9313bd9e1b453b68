//! Lets a constant describe a type that contains itself.
//!
//! A constant cannot refer to itself, as the shape of `struct Tree { children: Vec<Tree> }` would.
//! So each type has one constant for each depth, and the one at depth `n` refers to its fields'
//! constants at `n - 1`. At run time a field is reached by a function pointer, which has no limit.

use std::marker::PhantomData;

use super::Shape;

/// A type that has a [`Shape`].
pub trait Describe: 'static {
    /// Tells types apart in constants, where `TypeId` cannot be compared.
    const ID: u64;
    type Description<D: Depth>: ShapeAt<D>;
}

/// Holds a type's shape, in which nested derived types are known down to depth `D`.
pub trait ShapeAt<D: Depth> {
    const SHAPE: &'static Shape;
}

/// A depth, counted in types: `Zero`, `Next<Zero>` and so on.
pub trait Depth: 'static {
    type Below<S: Describe>: Known;
}

/// Holds the shape of a field's type, or `None` if the depth is used up.
pub trait Known {
    const SHAPE: Option<&'static Shape>;
}

pub struct Zero;
pub struct Next<D>(PhantomData<D>);
pub struct Lower<S, D>(PhantomData<(S, D)>);

type Four<D> = Next<Next<Next<Next<D>>>>;

/// How many derived types deep the checks see. More would pass the compiler's recursion limit.
pub type Deepest = Next<Next<Four<Four<Four<Zero>>>>>;

impl Depth for Zero {
    type Below<S: Describe> = Zero;
}

impl<D: Depth> Depth for Next<D> {
    type Below<S: Describe> = Lower<S, D>;
}

impl Known for Zero {
    const SHAPE: Option<&'static Shape> = None;
}

impl<S: Describe, D: Depth> Known for Lower<S, D> {
    const SHAPE: Option<&'static Shape> = Some(<S::Description<D> as ShapeAt<D>>::SHAPE);
}

/// A field's reference to the shape of its type.
pub struct Link {
    pub(crate) get: fn() -> &'static Shape,
    /// The shape for checks at compile time. It is `None` at depth zero.
    pub(crate) known: Option<&'static Shape>,
}

impl Link {
    pub const fn to<S: Describe, D: Depth>() -> Self {
        Self { get: shape_of::<S, Zero>, known: <D::Below<S> as Known>::SHAPE }
    }
}

pub const fn shape_of<S: Describe, D: Depth>() -> &'static Shape {
    <S::Description<D> as ShapeAt<D>>::SHAPE
}

/// FNV-1a.
pub const fn hash(text: &str) -> u64 {
    let (mut state, mut at) = (0xcbf2_9ce4_8422_2325, 0);
    while at < text.len() {
        state = (state ^ text.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    state
}

/// Combines a generic type's id with the id of one of its type arguments.
pub const fn mix(id: u64, argument: u64) -> u64 {
    (id.rotate_left(23) ^ argument).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
