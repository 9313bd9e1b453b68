//! Writes a conversation as the model's tokens, through its own chat template.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind};
use serde_json::json;

use crate::error::{Error, unusable};
use crate::request::{Request, Role};
use crate::vocabulary::Vocabulary;

/// In place of each turn's text, the template gets a placeholder: the turn's number between two of
/// these characters. So every control token in the rendered text comes from the template, and none
/// from a document.
const SLOT: char = '\u{E000}';

pub(crate) struct Template {
    pub source: String,
    pub bos_token: String,
    pub eos_token: String,
}

impl Template {
    pub fn encode(&self, request: &Request, vocabulary: &Vocabulary) -> Result<Vec<u32>, Error> {
        let turns = request.turns.iter().map(|(role, text)| match role {
            Role::System => ("system", text.as_str()),
            Role::User => ("user", text.as_str()),
            Role::Assistant => ("assistant", text.as_str()),
        });
        let (roles, texts): (Vec<_>, Vec<_>) = turns.unzip();
        let frame = self.render(&roles).map_err(|error| unusable("chat template", error))?;
        if let Some(turn) = (0..roles.len()).find(|&turn| !frame.contains(&slot(turn))) {
            return Err(unusable("chat template", format!("it drops a {} turn", roles[turn])));
        }

        let mut prompt = Vec::new();
        let mut rest = frame.as_str();
        while !rest.is_empty() {
            let mut starts = rest.char_indices().map(|(at, _)| at);
            let control = starts.find_map(|at| Some((at, vocabulary.control_at(&rest[at..])?)));
            let (text, after) = rest.split_at(control.map_or(rest.len(), |(at, _)| at));
            let tokens = vocabulary.encode(&fill(text, &texts));
            prompt.extend(tokens.map_err(|error| unusable("tokenizer", error))?);
            prompt.extend(control.map(|(_, (id, _))| id));
            rest = &after[control.map_or(0, |(_, (_, length))| length)..];
        }
        Ok(prompt)
    }

    /// Renders with the settings and helpers that the `transformers` library gives a template.
    fn render(&self, roles: &[&str]) -> Result<String, minijinja::Error> {
        let mut jinja = Environment::new();
        jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.add_function("raise_exception", |message: String| {
            Err::<(), _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        jinja.add_function("strftime_now", |format: String| {
            jiff::fmt::strtime::format(&format, jiff::Timestamp::now()).map_err(|error| {
                minijinja::Error::new(ErrorKind::InvalidOperation, error.to_string())
            })
        });
        let messages = roles.iter().enumerate();
        let messages = messages.map(|(turn, role)| json!({"role": role, "content": slot(turn)}));
        let context = json!({
            "messages": messages.collect::<Vec<_>>(),
            "add_generation_prompt": true,
            // The grammar leaves no room for reasoning, which SmolLM3 and Qwen 3 would otherwise
            // begin with.
            "enable_thinking": false,
            "bos_token": self.bos_token,
            "eos_token": self.eos_token,
        });
        jinja.render_str(&without_generation_tags(&self.source), Serde(context))
    }
}

/// `{% generation %}` marks the model's turns for training. It is replaced by `{% if true %}`,
/// which prints the same text, and trims the same white space.
fn without_generation_tags(source: &str) -> String {
    let pieces = source.split("{%").map(|piece| {
        let tag = piece.split_once("%}").map_or("", |(tag, _)| tag);
        match tag.trim_matches(|c: char| c.is_whitespace() || c == '-' || c == '+') {
            "generation" => piece.replacen("generation", "if true", 1),
            "endgeneration" => piece.replacen("endgeneration", "endif", 1),
            _ => piece.to_owned(),
        }
    });
    pieces.collect::<Vec<_>>().join("{%")
}

fn slot(turn: usize) -> String {
    format!("{SLOT}{turn}{SLOT}")
}

fn fill(frame: &str, texts: &[&str]) -> String {
    let pieces = frame.split(SLOT).enumerate().map(|(index, piece)| {
        let turn = piece.parse::<usize>().ok().filter(|_| index % 2 == 1);
        turn.and_then(|turn| texts.get(turn).copied()).unwrap_or(piece)
    });
    pieces.collect()
}
