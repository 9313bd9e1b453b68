//! A place on the tape.

/// The index of a value on the tape, with flags that say how the reader reached it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    index: u32,
    /// As wide as `index`, since padding would make the compiler copy a node in several small
    /// moves.
    flags: u32,
}

impl Node {
    /// The whole answer.
    pub(crate) const ROOT: u32 = 1;
    /// The whole answer or an item of it. Only these may be wrapped in a tool call's envelope.
    pub(crate) const TOP: u32 = 2;
    /// The value was reached by a coercion of structure, such as unwrapping. It may not be coerced
    /// in that way again.
    pub(crate) const COERCED: u32 = 4;
    /// An object whose keys are shared among several types, as with `flatten`.
    pub(crate) const SHARED: u32 = 8;
    /// A map's key, which is a string whatever its type.
    pub(crate) const KEY: u32 = 16;

    /// An item of a list, which is never made into a list itself: as a list of lists, `[1, 2]`
    /// could mean `[[1, 2]]` or `[[1], [2]]`.
    pub(crate) const ITEM: u32 = 32;
    /// The value of a map's entry, whose key the model chose.
    pub(crate) const ENTRY: u32 = 64;

    /// The `value` beside a quote. If its own type asks for a quote too, the same quote is used.
    pub(crate) const QUOTED: u32 = 128;

    pub(crate) const ABSENT: Self = Self { index: u32::MAX, flags: 0 };

    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self { index: index as u32, flags: 0 }
    }

    pub(crate) fn root(index: usize) -> Self {
        Self::new(index).with(Self::ROOT | Self::TOP)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) fn is(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(crate) fn with(self, flags: u32) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// The value at `index`, with this node's flags.
    pub(crate) fn moved(self, index: usize) -> Self {
        Self { index: index as u32, ..self }
    }

    #[inline]
    pub(crate) fn is_absent(self) -> bool {
        self.index == u32::MAX
    }
}
