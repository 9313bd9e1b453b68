//! Compiles a request's schema to the grammar that constrains decoding.

use llguidance::api::TopLevelGrammar;
use llguidance::{Matcher, ParserFactory};
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, first_line};
use crate::request::Format;

/// `None` if the format is any text.
pub(crate) fn compile(factory: &ParserFactory, format: &Format) -> Result<Option<Matcher>, Error> {
    let refuse = |cause: String| {
        let message = format!("the schema cannot be enforced: {}", first_line(cause));
        Error::new(ErrorKind::Schema, message)
    };
    let schema = match format {
        Format::Text => return Ok(None),
        // This allows white space. Without it, a model that chooses its own keys garbles them when
        // it tries to indent.
        Format::Json => json!({"type": "object"}),
        Format::Schema(schema) => {
            let mut schema: Value =
                serde_json::from_str(schema).map_err(|error| refuse(error.to_string()))?;
            // A model that is free to indent spends up to 50% more tokens.
            let spacing = json!({
                "whitespace_flexible": false, "item_separator": ", ", "key_separator": ": ",
            });
            if let Some(root) = schema.as_object_mut() {
                root.insert("x-guidance".into(), spacing);
            }
            schema
        }
    };
    let matcher = Matcher::new(factory.create_parser(TopLevelGrammar::from_json_schema(schema)));
    match matcher.get_error() {
        Some(error) => Err(refuse(error)),
        None => Ok(Some(matcher)),
    }
}
