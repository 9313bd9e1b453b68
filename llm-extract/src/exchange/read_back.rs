//! Parses an `#[llm(example = ...)]` as if it were a reply, so that the model is never shown an
//! example that the parser would refuse.

use crate::output::{Expected, Output, expected};
use crate::parser::Parser;
use crate::protocol::Finish;
use crate::read::{Node, Reader};
use crate::report::{Issue, Rejection};
use crate::schema::described;
use crate::shape::Describe;

/// Reads an example with the code of its own field or type.
struct ReadBack(fn(&mut Reader<'_>, Node) -> bool);

impl Output<bool> for ReadBack {
    fn expected(&self) -> &dyn Expected {
        expected::<Vec<serde_json::Value>>()
    }

    fn read(&self, reader: &mut Reader<'_>, list: Node) -> Option<bool> {
        let only = reader.doc.items(list.index()).next()?;
        // Read it like a stored value, in which a `grounded(quote)` field has no quote around it.
        reader.options.is_stored = true;
        (self.0)(reader, Node::new(only)).then_some(true)
    }

    fn rules(&self, _: &bool) -> Result<(), Rejection> {
        Ok(())
    }
}

/// Checks that `read` accepts `json`, which was serialized from an `S`. The error says why it does
/// not.
pub fn read_back<S: Describe>(
    json: &str,
    read: fn(&mut Reader<'_>, Node) -> bool,
) -> Result<(), String> {
    // Wrap it in a list, so that the rules for finding a whole answer in a reply do not apply to a
    // field's value.
    let reading = Parser::new().reading(&ReadBack(read), &format!("[{json}]"), Finish::Stop);
    let reading = reading.map_err(|failure| {
        failure.issues().first().map_or_else(|| failure.to_string(), Issue::to_string)
    })?;
    // `#[serde(other)]` reads any label, but as another variant than the example's.
    let graph = &described::<S>().graph;
    let values = reading.findings.tree.children().into_iter();
    let mut violations = values.flat_map(|value| graph.violations(value, &mut |_, _| false));
    match violations.find(|violation| violation.code == "variant") {
        Some(it) => {
            Err(format!("expected {}, found {}", it.expected, it.found.unwrap_or_default()))
        }
        None => Ok(()),
    }
}
