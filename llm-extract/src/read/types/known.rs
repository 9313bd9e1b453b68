//! The types of chrono, jiff, url and uuid. They implement `LlmOutput`, so they need no `Foreign`
//! wrapper in a type alias or a type argument, where the derive cannot see them.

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
