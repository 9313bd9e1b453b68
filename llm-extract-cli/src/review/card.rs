//! One document beside its value.

use std::collections::HashSet;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use serde_json::Value;

use super::marks;
use crate::input::Content;
use crate::lines::Line;
use crate::path;

pub struct Card {
    pub line: Line,
    pub content: Result<Content>,
}

struct Field {
    path: String,
    shown: String,
    doubted: bool,
}

impl Card {
    /// `number` is its place among `count` cards.
    pub fn render(&self, number: usize, count: usize) -> Markup {
        let Line { id, value, error, spans, doubts, .. } = &self.line;
        let (class, state) = match (error, doubts.len()) {
            (Some(_), _) => ("failed", "Failed"),
            (None, 0) => ("clear", "No doubt"),
            (None, _) => ("doubted", "To check"),
        };
        let mut fields = Vec::new();
        let doubted = doubts.iter().map(|doubt| &*doubt.path).collect();
        value.iter().for_each(|value| leaves(value, String::new(), &doubted, false, &mut fields));
        let place = |field: &Field| spans.get_index_of(&field.path);
        fields.sort_by_key(|field| (!field.doubted, place(field).unwrap_or(usize::MAX)));

        let text = if let Ok(Content::Text(text)) = &self.content { text } else { "" };
        let fit = spans.values().all(|&[start, end]| text.get(start..end).is_some());
        html! {
            article id={ "d" (number) } class=(class) {
                h2 {
                    bdi { (id) } " " span.state { (state) }
                    @if number + 1 < count { a.next href={ "#d" (number + 1) } { "Next document" } }
                }
                section.value {
                    @if let Some(error) = error { p.note { b { (error.code) } " " (error.message) } }
                    @for doubt in doubts {
                        p.note { b { (doubt.path) } " " (doubt.message) " (" (doubt.code) ")" }
                    }
                    @if !fit && self.content.is_ok() {
                        p.note { "The spans do not fit this text. Has it changed since the run?" }
                    }
                    table {
                        @for field in &fields {
                            tr.doubted[field.doubted] {
                                th scope="row" { (field.path) @if field.doubted { " (?)" } }
                                td dir="auto" {
                                    @match place(field).filter(|_| fit) {
                                        Some(span) => (marks::link(number, span, &field.shown)),
                                        None => (field.shown),
                                    }
                                }
                            }
                        }
                    }
                }
                section.document {
                    @match &self.content {
                        Ok(Content::Text(text)) => {
                            pre { (marks::text(number, text, spans.values().filter(|_| fit))) }
                        }
                        Ok(Content::Image { media_type, bytes }) => {
                            img alt=(id) src={ "data:" (media_type) ";base64," (BASE64_STANDARD.encode(bytes)) };
                        }
                        Ok(Content::Scan(_)) => p.note { "This PDF has no text layer. Open it beside this page." },
                        Err(error) => p.note { "Not shown: " (format!("{error:#}")) },
                    }
                }
            }
        }
    }
}

/// A doubt on a list or an object is a doubt on all that it holds.
fn leaves(value: &Value, path: String, doubts: &HashSet<&str>, doubted: bool, to: &mut Vec<Field>) {
    let doubted = doubted || doubts.contains(&*path);
    match value {
        Value::Object(object) if !object.is_empty() => (object.iter())
            .for_each(|(key, it)| leaves(it, path::key(&path, key), doubts, doubted, to)),
        Value::Array(items) if !items.is_empty() => (items.iter().enumerate())
            .for_each(|(index, it)| leaves(it, path::item(&path, index), doubts, doubted, to)),
        Value::String(text) => to.push(Field { path, shown: text.clone(), doubted }),
        other => to.push(Field { path, shown: other.to_string(), doubted }),
    }
}
