//! OpenDocument texts, spreadsheets and presentations. A spreadsheet stores each cell as shown.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::numbering::{Counter, LEVELS, Level};
use super::numbers::Cells;
use super::package::{self, Package, attribute, child, children, name, parse};
use super::sheets::{self, Budget, Extras, Sheet, Workbook};
use super::{Block, grid, numbers};
use crate::error::{Error, Result};

pub fn read(bytes: &[u8]) -> Result<Vec<Block>> {
    let mut package = open(bytes)?;
    let (content, styles) = (package.xml("content.xml")?, package.xml("styles.xml")?);
    let (content, styles) = (parse(&content)?, parse(&styles)?);
    let mut walker = Walker::new(package, [&styles, &content]);
    let body = body(&content)?;
    if name(body) == "spreadsheet" {
        return Ok(sheets::blocks(walker.workbook(body, Cells::Shown)?));
    }
    let styles = Some(&styles).filter(|_| name(body) == "text");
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
pub fn workbook(bytes: &[u8], cells: Cells) -> Result<Option<Workbook>> {
    let mut package = open(bytes)?;
    let content = package.xml("content.xml")?;
    let content = parse(&content)?;
    let body = body(&content)?;
    (name(body) == "spreadsheet")
        .then(|| Walker::new(package, [&content]).workbook(body, cells))
        .transpose()
}

fn open(bytes: &[u8]) -> Result<Package<'_>> {
    let mut package = Package::open(bytes)?;
    match package.xml("META-INF/manifest.xml")?.contains("encryption-data") {
        true => Err(Error::unsupported(
            "it is an OpenDocument file with a password: save it without one",
        )),
        false => Ok(package),
    }
}

fn body<'a>(content: &'a Document<'a>) -> Result<Node<'a, 'a>> {
    let body = child(content.root_element(), &["body"]).and_then(|it| it.first_element_child());
    body.ok_or_else(|| package::damaged("it has no body"))
}

/// A shape's distance from the top of its slide and from the left. All have the same unit.
fn position(shape: Node<'_, '_>) -> [i64; 2] {
    let placed = shape.descendants().find(|it| attribute(*it, "y").is_some()).unwrap_or(shape);
    ["y", "x"].map(|axis| {
        let length = attribute(placed, axis).unwrap_or("").trim_end_matches(char::is_alphabetic);
        (length.parse().unwrap_or(0.0) * 5.0) as i64
    })
}

/// The levels of a list's style, or of the style that numbers the headings.
fn levels<'a>(style: Option<Node<'a, 'a>>) -> [Level<'a>; LEVELS] {
    let mut levels = std::array::from_fn(|_| Level { pattern: "-".into(), ..Level::default() });
    for node in style.iter().flat_map(Node::children) {
        let (Some(series), depth @ 1..=LEVELS) =
            (attribute(node, "num-format"), count(node, "level"))
        else {
            continue;
        };
        let affix = |name| attribute(node, name).unwrap_or("");
        let shown = (depth + 1).saturating_sub(count(node, "display-levels")).max(1)..=depth;
        let numbers: Vec<_> = shown.map(|it| format!("%{it}")).collect();
        let pattern = match attribute(node, "num-list-format") {
            Some(pattern) => (1..=LEVELS).fold(pattern.to_owned(), |pattern, it| {
                pattern.replace(&format!("%{it}%"), &format!("%{it}"))
            }),
            None => [affix("num-prefix"), &numbers.join("."), affix("num-suffix")].concat(),
        };
        let series = if series.starts_with("01") { "01" } else { series };
        let start = count(node, "start-value") as u64;
        levels[depth - 1] = Level { start, series, pattern, ..Level::default() };
    }
    levels
}

/// What a check box or a drop-down list of a form shows.
fn field_value<'a>(field: Node<'a, 'a>) -> Option<&'a str> {
    let values = |wanted: &'static str| {
        let named = field.children().filter(move |it| attribute(*it, "name") == Some(wanted));
        named.filter_map(|it| attribute(it, "value"))
    };
    if attribute(field, "type")?.ends_with("CHECKBOX") {
        return Some(if values("Checkbox_Checked").any(|it| it == "true") { "☒" } else { "☐" });
    }
    let chosen = values("Dropdown_Selected").next().map_or(Some(0), |it| it.parse().ok())?;
    values("Dropdown_ListEntry").nth(chosen)
}

fn count(node: Node<'_, '_>, name: &str) -> usize {
    attribute(node, name).and_then(|it| it.parse().ok()).unwrap_or(1)
}

/// Counts a list's item or a heading, which may restart its level at a number of its own.
fn next_label(
    counter: &mut Counter,
    levels: &[Level<'_>; LEVELS],
    depth: usize,
    node: Node<'_, '_>,
    is_restart: bool,
) -> String {
    let mut levels = levels.clone();
    if is_restart {
        counter.restart(depth);
        levels[depth].start = count(node, "start-value") as u64;
    }
    counter.next(&levels, depth)
}

/// What a control of a form shows, such as a text field or a radio button.
fn control_value(control: Node<'_, '_>) -> String {
    let is_chosen = |it| {
        attribute(it, "current-state") == Some("checked")
            || attribute(it, "current-selected") == Some("true")
    };
    let text = |it| attribute(it, "current-value").or(attribute(it, "label")).unwrap_or("");
    match name(control) {
        "checkbox" | "radio" => {
            format!("[{}] {}", if is_chosen(control) { 'x' } else { ' ' }, text(control))
        }
        "listbox" => {
            Vec::from_iter(control.children().filter(|it| is_chosen(*it)).map(text)).join(", ")
        }
        "password" => String::new(),
        _ => text(control).into(),
    }
}

/// The meaning of the commonest characters of symbol fonts, which have only private codes.
fn symbol(font: &str, code: char) -> char {
    match (font.trim_end_matches(char::is_numeric), code) {
        ("Wingdings", '\u{f06f}' | '\u{f0a8}') => '☐',
        ("Wingdings", '\u{f078}' | '\u{f0fd}' | '\u{f0fe}') => '☒',
        ("Wingdings", '\u{f0fc}') => '✓',
        ("Symbol", '\u{f02d}') => '-',
        ("Symbol", '\u{f06d}') => 'μ',
        ("Symbol", '\u{f0a3}') => '≤',
        ("Symbol", '\u{f0b0}') => '°',
        ("Symbol", '\u{f0b1}') => '±',
        ("Symbol", '\u{f0b3}') => '≥',
        ("Symbol", '\u{f0b4}') => '×',
        _ => code,
    }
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
    /// One for each list so far. A list that continues another shares its counter.
    counters: Vec<Counter>,
    /// The index in `counters` for each list's id, and for the latest list of each style.
    lists: HashMap<&'a str, usize>,
    /// The levels and the counter for headings that are not in a list.
    outline: Option<([Level<'a>; LEVELS], Counter)>,
    /// A list item's number, while the heading that it belongs to is being written.
    heading_number: Option<String>,
    /// The controls of forms, by id.
    controls: HashMap<&'a str, Node<'a, 'a>>,
    /// Whether this is an object inside another document. Its own objects are not followed.
    is_embedded: bool,
}

impl<'a> Walker<'a> {
    fn new(package: Package<'a>, parts: impl IntoIterator<Item = &'a Document<'a>>) -> Self {
        let groups = parts.into_iter().flat_map(|part| part.root_element().children());
        let groups = groups.filter(|it| matches!(name(*it), "styles" | "automatic-styles"));
        let styles: Vec<_> = groups.flat_map(|it| it.children()).collect();
        let outline = styles.iter().find(|it| name(**it) == "outline-style");
        Self {
            package,
            outline: outline.map(|it| (levels(Some(*it)), Counter::default())),
            styles: styles.iter().filter_map(|it| Some((attribute(*it, "name")?, *it))).collect(),
            notes: Vec::new(),
            counters: Vec::new(),
            lists: HashMap::new(),
            heading_number: None,
            controls: HashMap::new(),
            is_embedded: false,
        }
    }

    /// The node's style, and then those that it inherits from.
    fn styles_of(&self, node: Node<'_, '_>) -> impl Iterator<Item = Node<'a, 'a>> {
        let named = |node: Node<'_, '_>, key| self.styles.get(attribute(node, key)?).copied();
        let own = named(node, "style-name");
        std::iter::successors(own, move |it| {
            self.styles.get(attribute(*it, "parent-style-name")?).copied()
        })
        .take(20)
    }

    /// A property of the node's style, such as `text-position`.
    fn property(&self, node: Node<'_, '_>, property: &str) -> Option<&'a str> {
        self.styles_of(node).flat_map(|it| it.children()).find_map(|it| attribute(it, property))
    }

    fn blocks(&mut self, parent: Node<'a, 'a>) -> Result<Vec<Block>> {
        self.blocks_of(parent.children())
    }

    fn blocks_of(&mut self, nodes: impl IntoIterator<Item = Node<'a, 'a>>) -> Result<Vec<Block>> {
        let mut out = Vec::new();
        for node in nodes {
            match name(node) {
                "section" if attribute(node, "display") == Some("none") => {}
                "p" | "h" => {
                    let number =
                        if name(node) == "h" { self.number_of_heading(node) } else { None };
                    let (mut line, mut floating) = (String::new(), Vec::new());
                    self.styled(node, &mut line, &mut floating)?;
                    if let Some(number) = number {
                        line = format!("{number} {line}");
                    }
                    let frame = node.parent().and_then(|it| it.parent());
                    let is_title = frame.and_then(|it| attribute(it, "class")) == Some("title");
                    match name(node) {
                        _ if line.trim().is_empty() => {}
                        "h" => out.push(Block::heading(count(node, "outline-level"), &line)),
                        _ if is_title => out.push(Block::heading(2, &line)),
                        _ => out.push(Block::Paragraph(line)),
                    }
                    out.extend(floating);
                }
                "list" => out.extend(self.list(node, None)?),
                "object" if !self.is_embedded => out.extend(self.object(node)?),
                "control" => {
                    let control = attribute(node, "control").and_then(|id| self.controls.get(id));
                    out.extend(control.map(|it| Block::Paragraph(control_value(*it))));
                }
                "forms" => {
                    let controls =
                        node.descendants().filter_map(|it| Some((attribute(it, "id")?, it)));
                    self.controls.extend(controls);
                }
                "table" => out.extend(self.table(node)?),
                "image" => {
                    let path = attribute(node, "href")
                        .filter(|it| it.starts_with("Pictures/") && !it.ends_with(".svm"));
                    out.extend(
                        path.map(|it| self.package.part(it)).transpose()?.map(Block::Picture),
                    );
                }
                "page" => {
                    out.push(Block::NewPage);
                    let is_hidden = self.property(node, "visibility") == Some("hidden");
                    out.extend(is_hidden.then(|| Block::Paragraph("(hidden)".into())));
                    // Shapes are stored in the order in which they are stacked, not read.
                    let mut shapes: Vec<_> = node.children().collect();
                    shapes.sort_by_cached_key(|it| (name(*it) == "notes", position(*it)));
                    out.extend(self.blocks_of(shapes)?);
                    out.append(&mut self.notes);
                }
                "notes" => out.extend(super::list_item("Notes:", self.blocks(node)?)),
                "frame" if attribute(node, "class") == Some("page-number") => {}
                "annotation" => self.note("Comment:", node)?,
                "tracked-changes" | "page-thumbnail" => {}
                _ => out.extend(self.blocks(node)?),
            }
        }
        Ok(out)
    }

    /// A chart's data, an embedded sheet or a formula. Each is a document in a folder of its own.
    fn object(&mut self, object: Node<'a, 'a>) -> Result<Vec<Block>> {
        let folder = attribute(object, "href").unwrap_or("").trim_start_matches("./");
        let content = self.package.xml(&format!("{folder}/content.xml"))?;
        let content = parse(&content)?;
        let Ok(body) = body(&content) else {
            let source = content.descendants().find(|it| name(*it) == "annotation");
            return Ok(Vec::from_iter(
                source.and_then(|it| it.text()).map(|it| Block::Paragraph(it.into())),
            ));
        };
        let mut walker = Walker::new(self.package.clone(), [&content]);
        walker.is_embedded = true;
        let mut blocks = match name(body) {
            "spreadsheet" => sheets::blocks(walker.workbook(body, Cells::Shown)?),
            _ => walker.blocks(body)?,
        };
        blocks.retain(|it| !matches!(it, Block::NewPage));
        self.package.inflated = walker.package.inflated;
        Ok(blocks)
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
                _ if node.is_text() => line
                    .push_str(&node.text().unwrap_or("").replace('\n', " ").replace('\u{ad}', "")),
                "fieldmark" => line.push_str(field_value(node).unwrap_or("")),
                "control" => {
                    let control = attribute(node, "control").and_then(|id| self.controls.get(id));
                    line.extend(control.map(|it| format!(" {} ", control_value(*it))));
                }
                // The stored label of a numbered heading, which is counted anyway.
                "number" => {}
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
                _ => self.styled(node, line, floating)?,
            }
        }
        Ok(())
    }

    /// As [`Self::inline`], but allows for the element's style, which may hide, raise or strike it.
    fn styled(
        &mut self,
        node: Node<'a, 'a>,
        line: &mut String,
        floating: &mut Vec<Block>,
    ) -> Result<()> {
        if self.property(node, "display") == Some("none") {
            return Ok(());
        }
        let mut text = String::new();
        self.inline(node, &mut text, floating)?;
        if let Some(font) = self.property(node, "font-name") {
            text = text.chars().map(|it| symbol(font, it)).collect();
        }
        let is_raised =
            |it: &str| it.starts_with("super") || it.starts_with(|c| matches!(c, '1'..='9'));
        if self.property(node, "text-position").is_some_and(is_raised) {
            super::push_raised(line, &text);
        } else if self.property(node, "text-line-through-style").is_some_and(|it| it != "none") {
            super::push_struck(line, &text);
        } else {
            line.push_str(&text);
        }
        Ok(())
    }

    fn number_of_heading(&mut self, heading: Node<'a, 'a>) -> Option<String> {
        let list_style = self.styles_of(heading).find_map(|it| attribute(it, "list-style-name"));
        let is_in_list = heading.parent().is_some_and(|it| name(it).starts_with("list-"));
        if is_in_list
            || list_style == Some("")
            || attribute(heading, "is-list-header") == Some("true")
        {
            return self.heading_number.take();
        }
        let (levels, counter) = self.outline.as_mut()?;
        let depth = count(heading, "outline-level").clamp(1, LEVELS) - 1;
        let is_restart = attribute(heading, "restart-numbering") == Some("true");
        Some(next_label(counter, levels, depth, heading, is_restart)).filter(|it| it != "-")
    }

    /// `counter` is that of the list which this one lies within, if any.
    fn list(&mut self, list: Node<'a, 'a>, counter: Option<usize>) -> Result<Vec<Block>> {
        let lists = || list.ancestors().filter(|it| name(*it) == "list");
        let style = lists().find_map(|it| attribute(it, "style-name"));
        let (levels, depth) = (
            levels(style.and_then(|it| self.styles.get(it).copied())),
            lists().count().min(LEVELS) - 1,
        );
        let counter = counter.unwrap_or_else(|| {
            let continues = attribute(list, "continue-numbering") == Some("true");
            let earlier = attribute(list, "continue-list").or(style.filter(|_| continues));
            let counter = earlier.and_then(|it| self.lists.get(it).copied()).unwrap_or_else(|| {
                self.counters.push(Counter::default());
                self.counters.len() - 1
            });
            self.lists.extend(
                [attribute(list, "id"), style].into_iter().flatten().map(|it| (it, counter)),
            );
            counter
        });
        let mut out = Vec::new();
        for item in list.children().filter(Node::is_element) {
            let first = item.children().map(name).find(|it| matches!(*it, "p" | "h" | "list"));
            // An item that only holds a deeper list has no number of its own.
            let mut label = (name(item) == "list-item" && first != Some("list")).then(|| {
                let is_restart = attribute(item, "start-value").is_some();
                next_label(&mut self.counters[counter], &levels, depth, item, is_restart)
            });
            if first == Some("h") {
                self.heading_number = label.take().filter(|it| it != "-");
            }
            let mut blocks = Vec::new();
            for node in item.children() {
                blocks.extend(match name(node) {
                    "list" => self.list(node, Some(counter))?,
                    _ => self.blocks_of([node])?,
                });
            }
            match label {
                // A table's column of row numbers is often a list of empty items.
                Some(label) if blocks.is_empty() && label != "-" => out.push(Block::Item(label)),
                Some(label) => out.extend(super::list_item(&label, blocks)),
                None => out.extend(blocks),
            }
        }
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

    fn workbook(&mut self, body: Node<'a, 'a>, cells: Cells) -> Result<Workbook> {
        let (mut workbook, mut budget) = (Vec::new(), Budget::default());
        for table in body.children().filter(|it| name(*it) == "table") {
            let name_on_tab = attribute(table, "name").unwrap_or("").to_owned();
            let is_hidden = self.property(table, "display") == Some("false");
            let mut sheet = Sheet { name: name_on_tab, is_hidden, rows: Vec::new() };
            let (mut extras, mut top) = (Extras::default(), 0usize);
            for row in rows(table) {
                let (bottom, mut left) =
                    (top.saturating_add(count(row, "number-rows-repeated")), 0usize);
                for cell in row.children().filter(Node::is_element) {
                    let right = left.saturating_add(count(cell, "number-columns-repeated"));
                    let text = self.cell(cell, cells)?;
                    for comment in children(cell, "annotation") {
                        extras.comments.push((top, left, self.text(comment.children())?));
                    }
                    let [height, width] =
                        ["number-rows-spanned", "number-columns-spanned"].map(|it| count(cell, it));
                    if height > 1 || width > 1 {
                        extras.merged.push((
                            top..top.saturating_add(height),
                            left..left.saturating_add(width),
                        ));
                    }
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
            extras.blocks.append(&mut self.notes);
            workbook.push((sheet, extras));
        }
        Ok(workbook)
    }

    /// The text of those of the nodes that are paragraphs.
    fn text(&mut self, nodes: impl Iterator<Item = Node<'a, 'a>>) -> Result<String> {
        let mut lines = Vec::new();
        for block in self.blocks_of(nodes.filter(|it| name(*it) == "p"))? {
            match block {
                Block::Paragraph(line) => lines.push(line),
                other => self.notes.push(other),
            }
        }
        Ok(lines.join("\n"))
    }

    /// A cell's text. Shapes that are anchored to the cell are kept for after the sheet.
    fn cell(&mut self, cell: Node<'a, 'a>, cells: Cells) -> Result<String> {
        let shapes =
            self.blocks_of(cell.children().filter(|it| !matches!(name(*it), "p" | "annotation")))?;
        self.notes.extend(shapes);
        let text = self.text(cell.children())?;
        // A program that writes only a cell's value leaves out what is shown.
        let stored = ["string-value", "date-value", "time-value", "boolean-value", "value"];
        let stored = || stored.iter().find_map(|it| attribute(cell, it)).unwrap_or("").to_owned();
        let number = attribute(cell, "value").and_then(|it| it.parse().ok()).unwrap_or(0.0);
        let is_formatted = ["date-value", "value"].iter().any(|it| attribute(cell, it).is_some())
            && !(text.bytes().all(|byte| byte.is_ascii_digit()) && text.parse() == Ok(number));
        let is_stored = text.is_empty() || (cells == Cells::Stored && is_formatted);
        let text = if is_stored { stored() } else { numbers::with_sign(number, &text) };
        if self.property(cell, "text-line-through-style").is_none_or(|it| it == "none") {
            return Ok(text);
        }
        let mut struck = String::new();
        super::push_struck(&mut struck, &text);
        Ok(struck)
    }
}
