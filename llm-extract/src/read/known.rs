//! Other crates' types that have a feature here. As `LlmOutput`s they can stand in an alias or a
//! type argument, where a derive cannot see them, and what is around them stays native.

#[cfg(any(feature = "chrono", feature = "jiff", feature = "url", feature = "uuid"))]
macro_rules! through_serde {
    ($([$($generics:tt)*] $type:ty),*) => {const _: () = {
        use super::{Codec, Foreign, ForeignType, Node, Reader, Whole};
        use crate::shape::{Depth, Describe};
        $(
            impl<$($generics)*> Describe for $type where Self: ForeignType {
                const ID: u64 = Foreign::<Self>::ID;
                type Description<D: Depth> = Foreign<Self>;
            }

            impl<$($generics)*> Codec for $type where Self: ForeignType {
                type Decoded = Self;
                type Draft = Whole<Self>;

                fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
                    Foreign::read(reader, node).map(|foreign| foreign.0)
                }

                fn grow(reader: &mut Reader<'_>, node: Node, _: Option<&mut Whole<Self>>) -> Option<Whole<Self>> {
                    reader.whole(node, None, Self::read)
                }
            }
        )*
    };};
}

#[cfg(feature = "chrono")]
through_serde! {
    [] chrono::NaiveDate, [] chrono::NaiveTime, [] chrono::NaiveDateTime, [] chrono::Weekday,
    [Zone: chrono::TimeZone] chrono::DateTime<Zone>
}

#[cfg(feature = "jiff")]
through_serde! {
    [] jiff::civil::Date, [] jiff::civil::Time, [] jiff::civil::DateTime, [] jiff::Timestamp,
    [] jiff::Zoned, [] jiff::Span, [] jiff::SignedDuration
}

#[cfg(feature = "url")]
through_serde!([] url::Url);

#[cfg(feature = "uuid")]
through_serde!([] uuid::Uuid);
