//! The error message for a type that a provider would refuse. It is built without allocation, so
//! that a constant can build it at compile time.

use super::{Counted, Dialect, Limit};

const CAPACITY: usize = 600;

/// Text that a constant can build. What does not fit is left out.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; CAPACITY],
    pub(super) len: usize,
}

impl Message {
    pub(crate) const EMPTY: Self = Self { bytes: [0; CAPACITY], len: 0 };

    pub(crate) const fn push(&mut self, text: &str) -> &mut Self {
        if self.len + text.len() <= CAPACITY {
            let (_, free) = self.bytes.split_at_mut(self.len);
            free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
        self
    }

    const fn push_number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10])
    }

    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

/// Why a type cannot be sent in a dialect.
pub(crate) enum Problem<'a> {
    Over(&'a Limit, usize),
    Recursive,
    AlwaysRecursive,
    FreeForm,
    OpenObject,
    NotAnObject,
    DuplicateKey,
    CompoundKey,
    Patch,
}

impl Problem<'_> {
    pub const fn message(&self, dialect: Option<Dialect>, path: &str) -> Message {
        self.message_for(dialect, path, false)
    }

    /// The message. Its advice is about a JSON Schema if `is_loaded`, and otherwise about a Rust
    /// type.
    pub const fn message_for(
        &self,
        dialect: Option<Dialect>,
        path: &str,
        is_loaded: bool,
    ) -> Message {
        let mut message = Message::EMPTY;
        if let Some(dialect) = dialect {
            message.push(dialect.profile().name).push(": ");
        }
        let (what, advice) = match self {
            Self::Over(Limit(counted, max), count) => {
                let (what, advice) = counted.words();
                message.push_number(*count).push(" ").push(what).push(", limit ");
                message.push_number(*max).push("; the first over the limit is ");
                ("", advice)
            }
            Self::Recursive => (
                " is recursive, which the provider refuses",
                "use a flat list whose items name their parent",
            ),
            Self::AlwaysRecursive => (
                " is recursive through required fields only, which the provider refuses",
                "put it in an `Option` or a `Vec`",
            ),
            Self::FreeForm => (
                " is a free-form value, which the provider cannot constrain",
                "give it a type, which for a `with` function is `#[llm(wire = ...)]`",
            ),
            Self::OpenObject => (
                " has a map that is flattened or beside a tag, which the provider cannot constrain",
                "give the map a field of its own",
            ),
            Self::NotAnObject => (
                " is flattened or beside a tag, but is not an object",
                "give it a named field of its own",
            ),
            Self::CompoundKey => {
                (" has a map whose key is not a string, number or label", "use a list of pairs")
            }
            Self::Patch => (
                " is an `Option<Option<T>>`, but the provider requires every key, so a value that is not mentioned would read as null",
                "use an enum such as `Keep`, `Clear` and `Set(T)`",
            ),
            Self::DuplicateKey => (" is the wire name of two fields", "rename one of them"),
        };
        let advice = match self {
            _ if !is_loaded => advice,
            Self::Over(Limit(Counted::Depth, _), _) => {
                "move the properties of a level into its parent"
            }
            Self::Over(..) => "split the schema over several extractions",
            Self::AlwaysRecursive => "take the property out of `required`, or make it an array",
            Self::FreeForm => "give it a `type`, and give an object its `properties`",
            Self::OpenObject => "set `additionalProperties` to false",
            _ => advice,
        };
        message.push("`").push(path).push("`").push(what).push("; ").push(advice);
        message
    }
}
