//! Writes the page as one file that loads nothing.

use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::Data;
use super::pictures::Pictures;

/// The script's modules. Each comes after those that it imports.
const MODULES: [&str; 15] = [
    include_str!("page/json.js"),
    include_str!("page/rules.js"),
    include_str!("page/schema.js"),
    include_str!("page/convert.js"),
    include_str!("page/edits.js"),
    include_str!("page/entries.js"),
    include_str!("page/store.js"),
    include_str!("page/labels.js"),
    include_str!("page/picker.js"),
    include_str!("page/review.js"),
    include_str!("page/dom.js"),
    include_str!("page/evidence.js"),
    include_str!("page/fields.js"),
    include_str!("page/queue.js"),
    include_str!("page/main.js"),
];

pub fn print(title: &str, data: &Data, pictures: &Pictures) -> Result<()> {
    // With no `<` in it, the data cannot end its element or open another.
    let data = serde_json::to_string(data)?.replace('<', "\\u003c");
    let script = script();
    // Only this script may run, and the page may load or send nothing.
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; \
        base-uri 'none'; form-action 'none'",
        BASE64_STANDARD.encode(Sha256::digest(&script))
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { "Review of " (title) }
                style { (PreEscaped(include_str!("page/style.css"))) }
            }
            body {
                (PreEscaped(include_str!("page/body.html")))
                script #data type="application/json" { (PreEscaped(data)) }
                @for picture in &pictures.elements { (picture) }
                script type="module" { (PreEscaped(script)) }
            }
        }
    };
    // The page holds the documents.
    crate::output::keep_private();
    Ok(writeln!(std::io::stdout(), "{}", page.into_string())?)
}

/// Joins the modules into one. That works because each `import` is on one line, and no two modules
/// declare the same name.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
