//! Other crates' types that have a feature here. As `LlmOutput`s they can stand in an alias or a
//! type argument, where a derive cannot see them, and what is around them stays native.

#[cfg(feature = "chrono")]
super::foreign::through_serde! {
    [] chrono::NaiveDate => Self,
    [] chrono::NaiveTime => Self,
    [] chrono::NaiveDateTime => Self,
    [] chrono::Weekday => Self,
    [Zone: chrono::TimeZone] chrono::DateTime<Zone> => Self
}

#[cfg(feature = "jiff")]
super::foreign::through_serde! {
    [] jiff::civil::Date => Self,
    [] jiff::civil::Time => Self,
    [] jiff::civil::DateTime => Self,
    [] jiff::Timestamp => Self,
    [] jiff::Zoned => Self,
    [] jiff::Span => Self,
    [] jiff::SignedDuration => Self
}

#[cfg(feature = "url")]
super::foreign::through_serde!([] url::Url => Self);

#[cfg(feature = "uuid")]
super::foreign::through_serde!([] uuid::Uuid => Self);
