//! OpenDocument texts, spreadsheets and presentations. A spreadsheet stores each cell as shown.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use roxmltree::{Document, Node};
use zip::ZipArchive;

use super::sheets::{self, Budget, Sheet, Workbook};
use super::{Block, grid, numbers, office};
use crate::error::{Error, Result};
use crate::limits::{self, INFLATED_BYTES, INFLATED_PART_BYTES, MARKUP_DEPTH};

const FORMAT: &str = "an OpenDocument file";

pub fn read(bytes: &[u8]) -> Result<Vec<Block>> {
    let mut package = Package::open(bytes)?;
    let (content, styles) =
        (package.xml("content.xml")?, package.xml("styles.xml").unwrap_or_default());
    let (content, styles) = (parse(&content)?, parse(&styles).ok());
    let mut walker = Walker::new(package, styles.iter().chain([&content]));
    let body = body(&content)?;
    if name(body) == "spreadsheet" {
        return Ok(sheets::blocks(walker.workbook(body)?));
    }
    let styles = styles.as_ref().filter(|_| name(body) == "text");
    let mut blocks = Vec::new();
    for part in ["header", "body", "footer"] {
        let margins = styles.into_iter().flat_map(Document::descendants);
        let margins = margins.filter(|it| {
            name(*it).starts_with(part) && it.parent().is_some_and(|it| name(it) == "master-page")
        });
        for node in margins.chain((part == "body").then_some(body)) {
            blocks.extend(walker.blocks(node)?);
        }
    }
    blocks.append(&mut walker.notes);
    Ok(blocks)
}

/// `None` if the file is not a spreadsheet.
pub fn workbook(bytes: &[u8]) -> Result<Option<Workbook>> {
    let mut package = Package::open(bytes)?;
    let content = package.xml("content.xml")?;
    let content = parse(&content)?;
    let body = body(&content)?;
    (name(body) == "spreadsheet")
        .then(|| Walker::new(package, [&content]).workbook(body))
        .transpose()
}

struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    inflated: usize,
}

impl<'a> Package<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        office::check_parts(bytes)?;
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|it| Error::damaged(FORMAT, it))?;
        let mut package = Self { zip, inflated: 0 };
        if package.xml("META-INF/manifest.xml").is_ok_and(|it| it.contains("encryption-data")) {
            return Err(Error::unsupported(
                "it is an OpenDocument file with a password: save it without one",
            ));
        }
        Ok(package)
    }

    fn part(&mut self, name: &str) -> Result<Vec<u8>> {
        let part = self.zip.by_name(name).map_err(|it| Error::damaged(FORMAT, it))?;
        let mut bytes = Vec::new();
        part.take(INFLATED_PART_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|it| Error::damaged(FORMAT, it))?;
        self.inflated += bytes.len();
        limits::check_bytes(bytes.len(), INFLATED_PART_BYTES, "one of its parts, once inflated,")?;
        limits::check_bytes(self.inflated, INFLATED_BYTES, "its content, once inflated,")?;
        Ok(bytes)
    }

    fn xml(&mut self, name: &str) -> Result<String> {
        String::from_utf8(self.part(name)?).map_err(|it| Error::damaged(FORMAT, it))
    }
}

/// The parser recurses, so the depth is counted from the tags first.
fn parse(xml: &str) -> Result<Document<'_>> {
    let mut depth = 0usize;
    for tag in xml.split('<').skip(1) {
        match tag.split('>').next().unwrap_or("").as_bytes() {
            [b'/', ..] => depth = depth.saturating_sub(1),
            [b'?' | b'!', ..] | [.., b'/'] => {}
            _ => depth += 1,
        }
        limits::check(depth, MARKUP_DEPTH, "levels of elements within elements")?;
    }
    Document::parse(xml).map_err(|error| Error::damaged(FORMAT, error))
}

fn body<'a>(content: &'a Document<'a>) -> Result<Node<'a, 'a>> {
    let body = content.root_element().children().find(|it| name(*it) == "body");
    body.and_then(|it| it.first_element_child())
        .ok_or_else(|| Error::damaged(FORMAT, "it has no body"))
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}

fn count(node: Node<'_, '_>, name: &str) -> usize {
    attribute(node, name).and_then(|it| it.parse().ok()).unwrap_or(1)
}

/// The rows of a table, which may be in groups.
fn rows<'a>(table: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    let groups = table.children().map(|child| match name(child) {
        "table-row" => vec![child],
        "table-header-rows" | "table-rows" | "table-row-group" => rows(child),
        _ => Vec::new(),
    });
    groups.flatten().collect()
}

struct Walker<'a> {
    package: Package<'a>,
    /// The document's styles, by name.
    styles: HashMap<&'a str, Node<'a, 'a>>,
    /// Footnotes and comments, which follow the text.
    notes: Vec<Block>,
    /// The number that the last list ended on, for one that continues it.
    last_number: u64,
}

impl<'a> Walker<'a> {
    fn new(package: Package<'a>, parts: impl IntoIterator<Item = &'a Document<'a>>) -> Self {
        let groups = parts.into_iter().flat_map(|part| part.root_element().children());
        let groups = groups.filter(|it| matches!(name(*it), "styles" | "automatic-styles"));
        let styles =
            groups.flat_map(|it| it.children()).filter_map(|it| Some((attribute(it, "name")?, it)));
        Self { package, styles: styles.collect(), notes: Vec::new(), last_number: 0 }
    }

    /// A property of the node's style, such as `text-position`.
    fn property(&self, node: Node<'_, '_>, property: &str) -> Option<&'a str> {
        self.styles
            .get(attribute(node, "style-name")?)?
            .children()
            .find_map(|it| attribute(it, property))
    }

    fn blocks(&mut self, parent: Node<'a, 'a>) -> Result<Vec<Block>> {
        let mut out = Vec::new();
        for node in parent.children() {
            match name(node) {
                "p" | "h" => {
                    let (mut line, mut floating) = (String::new(), Vec::new());
                    self.inline(node, &mut line, &mut floating)?;
                    match name(node) {
                        _ if line.trim().is_empty() => {}
                        "h" => out.push(Block::heading(count(node, "outline-level"), &line)),
                        _ => out.push(Block::Paragraph(line)),
                    }
                    out.extend(floating);
                }
                "list" => out.extend(self.list(node)?),
                "table" => out.extend(self.table(node)?),
                "image" => {
                    let path = attribute(node, "href")
                        .filter(|it| it.starts_with("Pictures/") && !it.ends_with(".svm"));
                    out.extend(
                        path.map(|it| self.package.part(it)).transpose()?.map(Block::Picture),
                    );
                }
                "page" => out.extend([Block::NewPage].into_iter().chain(self.blocks(node)?)),
                "annotation" => self.note("Comment:", node)?,
                "tracked-changes" | "forms" | "page-thumbnail" => {}
                _ => out.extend(self.blocks(node)?),
            }
        }
        Ok(out)
    }

    fn note(&mut self, label: &str, body: Node<'a, 'a>) -> Result<()> {
        let blocks = self.blocks(body)?;
        self.notes.extend(super::list_item(label, blocks));
        Ok(())
    }

    /// Adds a paragraph's text to `line`, and the frames that are anchored in it to `floating`.
    fn inline(
        &mut self,
        parent: Node<'a, 'a>,
        line: &mut String,
        floating: &mut Vec<Block>,
    ) -> Result<()> {
        for node in parent.children() {
            match name(node) {
                _ if node.is_text() => line.push_str(&node.text().unwrap_or("").replace('\n', " ")),
                "s" => line.push_str(&" ".repeat(count(node, "c").min(80))),
                "tab" => line.push('\t'),
                "line-break" => line.push('\n'),
                "annotation" => self.note("Comment:", node)?,
                "note" => {
                    let mark = format!(
                        "[^{}]",
                        node.first_element_child().and_then(|it| it.text()).unwrap_or("")
                    );
                    line.push_str(&mark);
                    self.note(&format!("{mark}:"), node)?;
                }
                "frame" | "custom-shape" | "g" | "rect" => floating.extend(self.blocks(node)?),
                _ if self.property(node, "display") == Some("none") => {}
                _ => {
                    let mut text = String::new();
                    self.inline(node, &mut text, floating)?;
                    let position = self.property(node, "text-position");
                    if position.is_some_and(|it| {
                        it.starts_with("super") || it.starts_with(|c| matches!(c, '1'..='9'))
                    }) {
                        super::push_raised(line, &text);
                    } else if self
                        .property(node, "text-line-through-style")
                        .is_some_and(|it| it != "none")
                    {
                        super::push_struck(line, &text);
                    } else {
                        line.push_str(&text);
                    }
                }
            }
        }
        Ok(())
    }

    fn list(&mut self, list: Node<'a, 'a>) -> Result<Vec<Block>> {
        let lists = || list.ancestors().filter(|it| name(*it) == "list");
        let style = lists().find_map(|it| self.styles.get(attribute(it, "style-name")?));
        let level =
            style.and_then(|it| it.children().filter(Node::is_element).nth(lists().count() - 1));
        let series = level.and_then(|it| attribute(it, "num-format")).filter(|it| !it.is_empty());
        let affix = |name| level.and_then(|it| attribute(it, name)).unwrap_or("");
        let continues = attribute(list, "continue-numbering") == Some("true")
            || attribute(list, "continue-list").is_some();
        let mut number = if continues { self.last_number } else { 0 };
        let mut out = Vec::new();
        for item in list.children().filter(Node::is_element) {
            number = attribute(item, "start-value")
                .and_then(|it| it.parse().ok())
                .unwrap_or(number.saturating_add(1));
            let marker = series.map_or("-".into(), |first| {
                [affix("num-prefix"), &super::numeral(number, first), affix("num-suffix")].concat()
            });
            out.extend(super::list_item(&marker, self.blocks(item)?));
        }
        self.last_number = number;
        Ok(out)
    }

    fn table(&mut self, table: Node<'a, 'a>) -> Result<Vec<Block>> {
        let mut grid = Vec::new();
        for row in rows(table) {
            let mut cells = Vec::new();
            for cell in row.children().filter(|it| name(*it) == "table-cell") {
                let blocks = self.blocks(cell)?;
                let repeats =
                    if blocks.is_empty() { count(cell, "number-columns-repeated") } else { 1 };
                let columns = count(cell, "number-columns-spanned").max(repeats);
                cells.push(grid::Cell {
                    blocks,
                    columns,
                    rows: count(cell, "number-rows-spanned"),
                });
            }
            grid.push(cells);
        }
        grid::table(grid)
    }

    fn workbook(&mut self, body: Node<'a, 'a>) -> Result<Workbook> {
        let (mut workbook, mut budget) = (Vec::new(), Budget::default());
        for table in body.children().filter(|it| name(*it) == "table") {
            let name_on_tab = attribute(table, "name").unwrap_or("").to_owned();
            let is_hidden = self.property(table, "display") == Some("false");
            let mut sheet = Sheet { name: name_on_tab, is_hidden, rows: Vec::new() };
            let mut top = 0usize;
            for row in rows(table) {
                let (bottom, mut left) =
                    (top.saturating_add(count(row, "number-rows-repeated")), 0usize);
                for cell in row.children().filter(Node::is_element) {
                    let right = left.saturating_add(count(cell, "number-columns-repeated"));
                    let text = self.cell(cell)?;
                    if !text.trim().is_empty() && left < right {
                        for (y, x) in (top..bottom).flat_map(|y| (left..right).map(move |x| (y, x)))
                        {
                            budget.set(&mut sheet, y, x, text.clone())?;
                        }
                    }
                    left = right;
                }
                top = bottom;
            }
            for shapes in table.children().filter(|it| name(*it) == "shapes") {
                let blocks = self.blocks(shapes)?;
                self.notes.extend(blocks);
            }
            workbook.push((sheet, std::mem::take(&mut self.notes)));
        }
        Ok(workbook)
    }

    fn cell(&mut self, cell: Node<'a, 'a>) -> Result<String> {
        let mut lines = Vec::new();
        for block in self.blocks(cell)? {
            match block {
                Block::Paragraph(line) => lines.push(line),
                other => self.notes.push(other),
            }
        }
        // A program that writes only a cell's value leaves out what is shown.
        let stored = ["string-value", "date-value", "time-value", "boolean-value", "value"];
        let stored = || stored.iter().find_map(|it| attribute(cell, it)).unwrap_or("").to_owned();
        let number = attribute(cell, "value").and_then(|it| it.parse().ok()).unwrap_or(0.0);
        Ok(if lines.is_empty() { stored() } else { numbers::with_sign(number, &lines.join("\n")) })
    }
}
