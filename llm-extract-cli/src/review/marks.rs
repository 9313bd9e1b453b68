//! Ties a field to its span, with links and CSS alone.
//!
//! Spans may overlap, so the text is cut wherever one starts or ends, and each piece has a class for
//! every span that holds it.

use std::collections::BTreeSet;

use maud::{Markup, html};

/// Lights up a span while its field has the focus, or the span itself has.
pub fn style(spans: usize) -> String {
    let rule = |n| format!("article:has(.f{n}:focus) .s{n}{{background:var(--lit);color:#000}}\n");
    (0..spans).map(rule).collect()
}

pub fn link(card: usize, span: usize, value: &str) -> Markup {
    html! { a id={ "f" (card) "-" (span) } class={ "f" (span) } href={ "#s" (card) "-" (span) } { (value) } }
}

/// The spans must lie within the text, on the boundaries of characters.
pub fn text<'a>(card: usize, text: &str, spans: impl Iterator<Item = &'a [usize; 2]>) -> Markup {
    let edges = spans.enumerate().flat_map(|(span, &[start, end])| [(start, span), (end, span)]);
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    let (mut open, mut from) = (BTreeSet::new(), 0);
    html! {
        @for (at, span) in edges {
            @let piece = &text[std::mem::replace(&mut from, at)..at];
            @if open.is_empty() || piece.is_empty() {
                (piece)
            } @else {
                mark class={ @for span in &open { "s" (span) " " } } { (piece) }
            }
            @if !open.remove(&span) && open.insert(span) {
                a id={ "s" (card) "-" (span) } class={ "f" (span) } href={ "#f" (card) "-" (span) }
                    tabindex="-1" aria-label="Back to the field" {}
            }
        }
        (&text[from..])
    }
}
