//! The visible text of a web page, with its headings, lists and tables.

use ego_tree::NodeRef;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html5ever::tendril::TendrilSink;
use mail_parser::decoders::base64::base64_decode;
use scraper::node::Element;
use scraper::{Html, HtmlTreeSink, Node};

use super::numbering::numeral;
use super::style_sheet::{BLOCK, HIDDEN, RAISED, ROW, STRUCK, StyleSheet};
use super::{Block, grid};
use crate::error::Result;
use crate::limits::{self, MARKUP_DEPTH};
use crate::options::Options;
use crate::plain;

const UNSEEN: [&str; 9] =
    ["head", "script", "style", "template", "noscript", "iframe", "datalist", "title", "desc"];
const BLOCKS: [&str; 27] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "p",
    "section",
    "summary",
    "text",
    "body",
];

/// Decodes a page as a browser does: by the `charset` that it states, or else as Windows-1252. A
/// byte order mark, the user's encoding and valid UTF-8 come first.
pub fn decode(bytes: &[u8], options: &Options) -> Result<String> {
    let stated = || {
        let head = bytes[..bytes.len().min(4096)].to_ascii_lowercase();
        let after = &head[memchr::memmem::find(&head, b"charset=")? + 8..];
        let mut labels = after.split(|it| b"\"'; />".contains(it)).filter(|it| !it.is_empty());
        Encoding::for_label_no_replacement(labels.next()?)
    };
    let encoding = options.encoding.or(str::from_utf8(bytes).ok().map(|_| UTF_8)).or_else(stated);
    plain::decode_as(bytes, encoding.unwrap_or(WINDOWS_1252))
}

pub fn read(html: &str) -> Result<Vec<Block>> {
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, html5ever::ParseOpts::default());
    // Parsing takes time in the square of the depth, so the depth is checked on the way.
    let mut rest = html;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(4096));
        parser.process(piece.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        check_depth(page.tree.nodes().next_back().map_or(0, |node| node.ancestors().count()))?;
    }
    let page = parser.finish();
    Writer::new(&StyleSheet::of(&page), 0).blocks(page.tree.root(), 0)
}

fn check_depth(depth: usize) -> Result<()> {
    limits::check(depth, MARKUP_DEPTH, "levels of elements within elements")
}

struct Writer<'a> {
    styles: &'a StyleSheet,
    blocks: Vec<Block>,
    paragraph: String,
    keeps_spaces: bool,
    depth: usize,
}

impl<'a> Writer<'a> {
    fn new(styles: &'a StyleSheet, depth: usize) -> Self {
        Self { styles, blocks: Vec::new(), paragraph: String::new(), keeps_spaces: false, depth }
    }

    /// The blocks inside `parent`, which lies `levels` below the element that is being written.
    fn blocks(&self, parent: NodeRef<'_, Node>, levels: usize) -> Result<Vec<Block>> {
        let mut writer = Self::new(self.styles, self.depth + levels);
        writer.children(parent)?;
        writer.end_paragraph();
        Ok(writer.blocks)
    }

    fn is_hidden(&self, element: &Element) -> bool {
        UNSEEN.contains(&element.name())
            || element.attr("hidden").is_some()
            || self.styles.has(element, HIDDEN)
    }

    /// The visible elements directly inside `parent`.
    fn elements<'n>(&self, parent: NodeRef<'n, Node>) -> Vec<(NodeRef<'n, Node>, &'n Element)> {
        let all = parent.children().filter_map(|node| Some((node, node.value().as_element()?)));
        all.filter(|(_, element)| !self.is_hidden(element)).collect()
    }

    fn end_paragraph(&mut self) {
        let text = std::mem::take(&mut self.paragraph);
        if !text.trim().is_empty() {
            self.blocks.push(Block::Paragraph(text));
        }
    }

    fn push(&mut self, text: &str) {
        for letter in
            text.chars().filter(|it| !matches!(it, '\u{ad}' | '\u{34f}' | '\u{200b}' | '\u{feff}'))
        {
            if self.keeps_spaces || !letter.is_whitespace() {
                self.paragraph.push(letter);
            } else if self.paragraph.ends_with(|it: char| !it.is_whitespace()) {
                self.paragraph.push(' ');
            }
        }
    }

    fn children(&mut self, parent: NodeRef<'_, Node>) -> Result<()> {
        self.depth += 1;
        check_depth(self.depth)?;
        let is_row = parent.value().as_element().is_some_and(|it| self.styles.has(it, ROW));
        for node in parent.children() {
            self.push(if is_row { " " } else { "" });
            match node.value() {
                Node::Text(text) => self.push(text),
                Node::Element(element) if !self.is_hidden(element) => {
                    self.element(node, element)?
                }
                _ => {}
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// An element's text on one line.
    fn inline(&mut self, node: NodeRef<'_, Node>) -> Result<String> {
        let texts = self.blocks(node, 0)?.into_iter().filter_map(|block| match block {
            Block::Paragraph(text) | Block::Item(text) => Some(text),
            Block::Table(rows) => Some(rows.concat().join(" ")),
            _ => None,
        });
        Ok(texts.collect::<Vec<_>>().join(" "))
    }

    fn add(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.end_paragraph();
        self.blocks.extend(blocks);
    }

    fn element(&mut self, node: NodeRef<'_, Node>, element: &Element) -> Result<()> {
        match element.name() {
            "br" => {
                self.paragraph.truncate(self.paragraph.trim_end_matches(' ').len());
                self.paragraph.push('\n');
            }
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                let text = self.inline(node)?;
                self.add([Block::heading(name[1..].parse().unwrap_or(1), &text)]);
            }
            "ul" | "ol" | "menu" => self.list(node, element)?,
            "table" => self.table(node)?,
            "pre" | "textarea" => {
                self.end_paragraph();
                let kept = std::mem::replace(&mut self.keeps_spaces, true);
                self.children(node)?;
                self.keeps_spaces = kept;
                self.end_paragraph();
            }
            "img" => match element
                .attr("src")
                .and_then(|it| it.strip_prefix("data:image/")?.split_once(";base64,"))
            {
                Some((kind, data)) if !kind.starts_with("svg") => {
                    self.add(base64_decode(data.as_bytes()).map(Block::Picture))
                }
                _ => self.push(&format!(" {} ", element.attr("alt").unwrap_or(""))),
            },
            "input" => self.push(&format!(" {} ", input(element))),
            "select" => {
                let is = |node: &NodeRef<'_, Node>, test: fn(&Element) -> bool| {
                    node.value().as_element().is_some_and(test)
                };
                let chosen =
                    node.descendants().find(|it| is(it, |it| it.attr("selected").is_some()));
                if let Some(option) = chosen
                    .or_else(|| node.descendants().find(|it| is(it, |it| it.name() == "option")))
                {
                    let text = self.inline(option)?;
                    self.push(&format!(" {text} "));
                }
            }
            name if ["del", "s", "strike"].contains(&name) || self.styles.has(element, STRUCK) => {
                let text = self.inline(node)?;
                if BLOCKS.contains(&name) {
                    self.end_paragraph();
                }
                super::push_struck(&mut self.paragraph, &text);
                if BLOCKS.contains(&name) {
                    self.end_paragraph();
                }
            }
            name if name == "sup" || self.styles.has(element, RAISED) => {
                let text = self.inline(node)?;
                super::push_raised(&mut self.paragraph, &text);
            }
            name if BLOCKS.contains(&name) || self.styles.has(element, BLOCK) => {
                self.end_paragraph();
                self.children(node)?;
                self.end_paragraph();
            }
            _ => {
                // Two numbers in neighbouring elements are often set apart by a linked style sheet.
                let follows_element = node.prev_sibling().is_some_and(|it| it.value().is_element());
                let first = node.first_child().and_then(|it| it.value().as_text()?.chars().next());
                let is_styled = element.attr("class").is_some();
                if follows_element
                    && is_styled
                    && self.paragraph.ends_with(char::is_numeric)
                    && first.is_some_and(char::is_numeric)
                {
                    self.push(" ");
                }
                self.children(node)?;
            }
        }
        Ok(())
    }

    fn list(&mut self, node: NodeRef<'_, Node>, list: &Element) -> Result<()> {
        let number_in = |element: &Element, name| element.attr(name)?.trim().parse::<i64>().ok();
        let items = self.elements(node).iter().filter(|(_, it)| it.name() == "li").count() as i64;
        let (first, step) = if list.attr("reversed").is_some() { (items, -1) } else { (1, 1) };
        let mut number = number_in(list, "start").unwrap_or(first);
        let series = list.attr("type").filter(|it| !it.is_empty()).unwrap_or("1");
        for child in node.children() {
            match child.value() {
                Node::Element(item) if self.is_hidden(item) => {}
                Node::Element(item) if item.name() == "li" => {
                    number = number_in(item, "value").unwrap_or(number);
                    let marker = match (list.name(), u64::try_from(number)) {
                        ("ol", Ok(count)) => numeral(count, series) + ".",
                        _ => "-".into(),
                    };
                    self.add(super::list_item(&marker, self.blocks(child, 1)?));
                    number = number.saturating_add(step);
                }
                Node::Element(other) => {
                    self.depth += 1;
                    check_depth(self.depth)?;
                    self.element(child, other)?;
                    self.depth -= 1;
                }
                Node::Text(text) => self.push(text),
                _ => {}
            }
        }
        self.end_paragraph();
        Ok(())
    }

    fn table(&mut self, table: NodeRef<'_, Node>) -> Result<()> {
        let mut sections = self.elements(table);
        sections.sort_by_key(|(_, section)| section.name() == "tfoot");
        let mut rows = Vec::new();
        for (section, element) in sections {
            if element.name() == "caption" {
                self.add(self.blocks(section, 0)?);
                continue;
            }
            for (row, _) in self.elements(section).into_iter().filter(|(_, row)| row.name() == "tr")
            {
                let cells = self.elements(row).into_iter().map(|(cell, element)| {
                    let span = |name| {
                        element.attr(name).and_then(|it| it.trim().parse().ok()).unwrap_or(1)
                    };
                    let blocks = self.blocks(cell, 3)?;
                    Ok(grid::Cell { blocks, columns: span("colspan"), rows: span("rowspan") })
                });
                rows.push(cells.collect::<Result<Vec<_>>>()?);
            }
        }
        self.add(grid::table(rows)?);
        Ok(())
    }
}

/// What a form's field shows.
fn input(element: &Element) -> &str {
    match &*element.attr("type").unwrap_or("").to_ascii_lowercase() {
        "checkbox" | "radio" if element.attr("checked").is_some() => "[x]",
        "checkbox" | "radio" => "[ ]",
        "hidden" | "password" => "",
        _ => element.attr("value").unwrap_or(""),
    }
}
