//! Compiles a request's schema to the grammar that constrains decoding.

use llguidance::api::TopLevelGrammar;
use llguidance::{Matcher, ParserFactory};
use serde_json::json;

use super::first_line;
use crate::protocol::{Mode, ModelError, ModelErrorKind, Request};

/// `None` if the request asks for no constraint.
pub(super) fn compile(
    factory: &ParserFactory,
    request: &Request,
) -> Result<Option<Matcher>, ModelError> {
    let refuse = |cause: String| {
        let message = format!("the schema cannot be enforced: {}", first_line(cause));
        ModelError::new(ModelErrorKind::SchemaRefused, message)
    };
    let mut schema = match (&request.schema, request.mode) {
        // llguidance turns on serde_json's `preserve_order`, so here a `Value` keeps the order.
        (Some(schema), _) => serde_json::to_value(schema).map_err(|e| refuse(e.to_string()))?,
        (None, Mode::Json) => json!({"type": "object"}),
        (None, _) => return Ok(None),
    };
    // A model that is free to indent spends up to half as many tokens again. But where no key is
    // forced on it, one that has set out to indent garbles the key if it may not.
    if let Some(root) = schema.as_object_mut().filter(|_| request.schema.is_some()) {
        let spacing =
            json!({"whitespace_flexible": false, "item_separator": ", ", "key_separator": ": "});
        root.insert("x-guidance".into(), spacing);
    }
    let matcher = Matcher::new(factory.create_parser(TopLevelGrammar::from_json_schema(schema)));
    match matcher.get_error() {
        Some(error) => Err(refuse(error)),
        None => Ok(Some(matcher)),
    }
}
