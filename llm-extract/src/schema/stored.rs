//! Reads a serialized schema back, with its keys in the order in which they were written.

use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Schema;
use crate::dialect::Dialect;
use crate::json::Tree;

/// The JSON holds no name, so the schema is called `value`. A [`Request`](crate::Request) keeps its
/// schema's name. The JSON holds no dialect either, so [`Schema::parser`] reads plain JSON Schema.
impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Arc::new((
            "value".to_owned(),
            Ordered::deserialize(deserializer)?.0,
            Dialect::JsonSchema,
        ))))
    }
}

/// An optional schema as `{"name", "schema"}`, for `#[serde(with)]`.
pub(crate) mod with_name {
    use serde::{Serialize, Serializer};

    use super::{Arc, Deserialize, Deserializer, Dialect, Ordered, Schema};

    #[derive(Serialize, Deserialize)]
    struct Named<S> {
        name: String,
        schema: S,
    }

    pub fn serialize<S: Serializer>(schema: &Option<Schema>, to: S) -> Result<S::Ok, S::Error> {
        schema.as_ref().map(|schema| Named { name: schema.name().to_owned(), schema }).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Schema>, D::Error> {
        let named = Option::<Named<Ordered>>::deserialize(from)?;
        Ok(named.map(|named| Schema(Arc::new((named.name, named.schema.0, Dialect::JsonSchema)))))
    }
}

struct Ordered(Tree);

impl<'de> Deserialize<'de> for Ordered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor).map(Self)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON Schema")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        Ok(Tree::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        Ok(Tree::Number(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        Ok(Tree::Number(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Tree, E> {
        Ok(Tree::from(&serde_json::Value::from(value)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Tree, A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<Ordered>().transpose());
        items.map(|item| Ok(item?.0)).collect::<Result<_, _>>().map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, Ordered(value))) = map.next_entry::<String, _>()? {
            entries.push((key, value));
        }
        Ok(match &entries[..] {
            // With its `arbitrary_precision` feature, serde_json passes a number as this map.
            [(key, Tree::Text(digits))] if key == "$serde_json::private::Number" => {
                Tree::Number(digits.clone())
            }
            _ => Tree::Object(entries),
        })
    }
}
