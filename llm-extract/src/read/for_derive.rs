//! Everything in `read` that the code written by the derive may name.

pub use super::coerce::structure::coerce_to_shape;
pub use super::derived::field::{
    At, ignore_hidden, read_field, read_tuple_field, takes_default, validate_default,
};
pub use super::derived::object::{close_fields, open_fields};
pub use super::derived::probe::{
    Auto, Checked, Fallback, Probe, assert_generic, assert_readable, pick,
};
pub use super::derived::variant::{read_enum, read_unit, require_present};
pub use super::expected::wrong_body;
pub use super::partial::whole::{Whole, read_whole};
pub use super::partial::{fill_field, fill_quoted, fill_with, flatten_into, grow_object};
pub use super::quoted::quoted_field;
pub use super::types::foreign::{check_conversion, read_field_with, run_rules_before_conversion};
pub use super::types::stand_in::{Either, StandIn};
pub use super::validate::custom::{Check, DisplayedError, UserError, report_custom};
pub use super::validate::doubt::collect_doubts;
pub use super::validate::grounded::mark_grounded;
pub use super::validate::json_rules::read_and_check;
#[cfg(feature = "validator")]
pub use super::validate::nested::{Nested, check_nested};
#[cfg(feature = "validator")]
pub use super::validate::pattern::{
    AlwaysSet, MayBeUnset, Pattern, RegexIn, check_pattern, check_regex, report_unset_regex,
};
pub use super::validate::required::{AlwaysSome, Required, check_required};
pub use super::validate::{
    check_contains, check_format, check_length, check_range, check_rule, measure,
};
pub use super::{Codec, Node, Reader};
