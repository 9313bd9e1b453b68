//! Prepares a Word file for `office_oxide`, which misreads some of what such a file holds.
//!
//! It miscounts automatic numbers, moves the cells of a row that starts late to the left, and runs
//! the parts of an equation together. So in a `.docx`, these are first written out in plain form.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};

use memchr::memmem;
use roxmltree::Node;

use super::numbering::{Counter, LEVELS, Level};
use super::package::{self, Edit, Package, attribute, child, children, insert, name};
use crate::error::{Error, Result};

/// How the names of the parts that hold paragraphs or their styles start.
const PARTS: [&str; 7] =
    ["document", "styles", "header", "footer", "footnotes", "endnotes", "comments"];

/// A copy of a `.docx` file with its automatic numbers, skipped cells and equations written out.
pub fn simplified(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut package = Package::open(bytes)?;
    let (styles, lists) = (package.xml("word/styles.xml")?, package.xml("word/numbering.xml")?);
    let (styles, lists) = (package::parse(&styles)?, package::parse(&lists)?);
    let mut numbering = Numbering::new(styles.root_element(), lists.root_element());
    let mut parts = Vec::new();
    for part in package.names() {
        let file = part.strip_prefix("word/").filter(|it| it.ends_with(".xml"));
        if file.is_some_and(|file| PARTS.iter().any(|it| file.starts_with(it))) {
            let xml = package.xml(&part)?;
            numbering.counters.clear();
            let tree = package::parse(&xml)?;
            let edits = tree.descendants().flat_map(|it| edits(it, &mut numbering)).collect();
            parts.push((part, package::edited(&xml, edits)));
        }
    }
    package.with_parts(&parts)
}

fn edits<'a>(node: Node<'a, 'a>, numbering: &mut Numbering<'_>) -> Vec<Edit> {
    let range = node.range();
    let math = |at, text: &str| insert(at, format!("<m:r><m:t>{text}</m:t></m:r>"));
    let bracketed = |sign: &str| {
        let mut texts = node.descendants().filter(Node::is_text).flat_map(|it| it.text());
        match texts.all(|text| text.trim().chars().all(|it| it.is_alphanumeric() || it == '.')) {
            true => vec![math(range.start, sign)],
            false => vec![math(range.start, &format!("{sign}(")), math(range.end, ")")],
        }
    };
    match name(node) {
        "numPr" => vec![(range, String::new())],
        "p" => Vec::from_iter(numbering.label(node).and_then(|label| {
            let label = label.replace('&', "&amp;").replace('<', "&lt;");
            let run = format!("<w:r><w:t xml:space=\"preserve\">{label} </w:t></w:r>");
            Some(insert(child(node, &["pPr"])?.range().end, run))
        })),
        "trPr" => Vec::from_iter(number(node, &["gridBefore"]).filter(|&it| it > 0).map(|count| {
            let span = format!("<w:tcPr><w:gridSpan w:val=\"{count}\"/></w:tcPr>");
            insert(range.end, format!("<w:tc>{span}<w:p/></w:tc>"))
        })),
        // The parts of an equation: a fraction, a power, an index, a root and a pair of brackets.
        "num" | "d" => bracketed(""),
        "den" => bracketed("/"),
        "sup" if node.has_children() => bracketed("^"),
        "sub" if node.has_children() => bracketed("_"),
        "rad" => bracketed("√"),
        _ => Vec::new(),
    }
}

fn value<'a>(parent: Node<'a, 'a>, path: &[&'a str]) -> Option<&'a str> {
    attribute(child(parent, path)?, "val")
}

fn number<'a>(parent: Node<'a, 'a>, path: &[&'a str]) -> Option<u64> {
    value(parent, path)?.parse().ok()
}

/// Whether a property such as `vanish` is there, and is not switched off.
fn is_on<'a>(parent: Node<'a, 'a>, path: &[&'a str]) -> bool {
    child(parent, path).is_some() && !matches!(value(parent, path), Some("0" | "false" | "off"))
}

/// The lists of a document (ECMA-376, part 1, 17.9). A paragraph names a list, which names a
/// definition and may override some of its levels.
struct Numbering<'a> {
    styles: HashMap<&'a str, Node<'a, 'a>>,
    lists: HashMap<&'a str, Node<'a, 'a>>,
    definitions: HashMap<&'a str, Node<'a, 'a>>,
    /// By definition, since lists that share a definition continue one another.
    counters: HashMap<&'a str, Counter>,
    /// The levels of each list that were used already. A list restarts a level only once.
    started: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    fn new(styles: Node<'a, 'a>, lists: Node<'a, 'a>) -> Self {
        let by_id = |parent, tag, id| {
            children(parent, tag).filter_map(|it| Some((attribute(it, id)?, it))).collect()
        };
        Self {
            styles: by_id(styles, "style", "styleId"),
            lists: by_id(lists, "num", "numId"),
            definitions: by_id(lists, "abstractNum", "abstractNumId"),
            counters: HashMap::new(),
            started: HashSet::new(),
        }
    }

    /// Counts the paragraph, and gives its indented number or bullet if it has one.
    fn label<'p>(&mut self, paragraph: Node<'p, 'p>) -> Option<String> {
        let first_style = value(paragraph, &["pPr", "pStyle"]).and_then(|it| self.styles.get(it));
        let based_on =
            |style: &Node<'a, 'a>| self.styles.get(value(*style, &["basedOn"])?).copied();
        let styles: Vec<_> =
            std::iter::successors(first_style.copied(), based_on).take(20).collect();
        let setting = |tag| {
            let path = ["pPr", "numPr", tag];
            value(paragraph, &path).or_else(|| styles.iter().find_map(|it| value(*it, &path)))
        };
        let (&list_id, &list) = self.lists.get_key_value(setting("numId")?)?;
        let (definition_id, definition) = self.definition(list).filter(|_| is_shown(paragraph))?;

        // A level can claim a style, which then need not name the level.
        let claimed = styles.iter().find_map(|style| {
            let id = attribute(*style, "styleId");
            let level = children(definition, "lvl").find(|it| value(*it, &["pStyle"]) == id);
            attribute(level?, "ilvl")
        });
        let depth = value(paragraph, &["pPr", "numPr", "ilvl"]).or(claimed).or(setting("ilvl"));
        let depth = depth.and_then(|it| it.parse().ok()).unwrap_or(0).min(LEVELS - 1);

        let levels =
            std::array::from_fn(|depth| level(list, definition, depth).unwrap_or_default());
        let counter = self.counters.entry(definition_id).or_default();
        if self.started.insert((list_id, depth)) && overridden_start(list, depth).is_some() {
            counter.restart(depth);
        }
        let label = counter.next(&levels, depth);
        (!label.is_empty()).then(|| "  ".repeat(depth) + &label)
    }

    /// A list's definition and its id. A definition may only link to a style, which names the list
    /// that has the real one.
    fn definition(&self, list: Node<'a, 'a>) -> Option<(&'a str, Node<'a, 'a>)> {
        let of = |list| self.definitions.get_key_value(value(list, &["abstractNumId"])?);
        let own = of(list)?;
        let linked = value(*own.1, &["numStyleLink"]).and_then(|style| {
            of(*self.lists.get(value(*self.styles.get(style)?, &["pPr", "numPr", "numId"])?)?)
        });
        linked.or(Some(own)).map(|(id, definition)| (*id, *definition))
    }
}

/// False for a paragraph that is hidden or deleted, or is the spare copy of a text box.
fn is_shown<'a>(paragraph: Node<'a, 'a>) -> bool {
    // These are properties of the mark that ends the paragraph.
    let has_mark = |tag| is_on(paragraph, &["pPr", "rPr", tag]);
    // A heading that runs into the next paragraph has a hidden mark, yet it is shown.
    let is_hidden = has_mark("vanish") && !has_mark("specVanish");
    let is_removed = |it: Node<'a, 'a>| {
        name(it) == "Fallback" || (name(it) == "tr" && is_on(it, &["trPr", "del"]))
    };
    !(is_hidden || has_mark("del") || has_mark("moveFrom") || paragraph.ancestors().any(is_removed))
}

fn at_depth<'a>(parent: Node<'a, 'a>, tag: &'a str, depth: usize) -> Option<Node<'a, 'a>> {
    children(parent, tag)
        .find(|it| attribute(*it, "ilvl").is_some_and(|it| it.parse() == Ok(depth)))
}

fn overridden_start<'a>(list: Node<'a, 'a>, depth: usize) -> Option<u64> {
    number(at_depth(list, "lvlOverride", depth)?, &["startOverride"])
}

fn level<'a>(list: Node<'a, 'a>, definition: Node<'a, 'a>, depth: usize) -> Option<Level<'a>> {
    let own = at_depth(list, "lvlOverride", depth).and_then(|it| child(it, &["lvl"]));
    let level = own.or_else(|| at_depth(definition, "lvl", depth))?;
    let format = value(level, &["numFmt"]).unwrap_or("decimal");
    let pattern = if format == "bullet" { "-" } else { value(level, &["lvlText"]).unwrap_or("") };
    Some(Level {
        start: overridden_start(list, depth).or(number(level, &["start"])).unwrap_or(0),
        series: match format {
            "none" => "",
            "decimalZero" => "01",
            "lowerLetter" => "a",
            "upperLetter" => "A",
            "lowerRoman" => "i",
            "upperRoman" => "I",
            _ => "1",
        },
        pattern: pattern.into(),
        never_restarts: number(level, &["lvlRestart"]) == Some(0),
        is_all_arabic: is_on(level, &["isLgl"]),
    })
}

/// Refuses a `.doc` file from which `office_oxide` would give deleted text, or drop a form's values.
pub fn check_binary(file: &[u8]) -> Result<()> {
    // The properties of deleted, hidden and struck text (MS-DOC, 2.6.1), as they are stored.
    const NOT_CURRENT: [[u8; 2]; 3] = [[0x00, 0x08], [0x3c, 0x08], [0x37, 0x08]];
    let mut stream = Vec::new();
    cfb::CompoundFile::open(Cursor::new(file))
        .and_then(|mut file| file.open_stream("/WordDocument")?.read_to_end(&mut stream))
        .map_err(|error| Error::damaged("a Word file", error))?;

    // Formatting is kept in pages of 512 bytes, each with rising offsets, then the properties, and
    // last the number of runs. `office_oxide` skips a page that has 64 runs or more.
    let has_skipped_deletion = stream.chunks_exact(512).any(|page| {
        let Some((offsets, properties)) = page.split_at_checked(4 * (usize::from(page[511]) + 1))
        else {
            return false;
        };
        page[511] >= 64
            && offsets.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).is_sorted()
            && properties
                .windows(3)
                .any(|it| NOT_CURRENT.contains(&[it[0], it[1]]) && it[2] & 1 == 1)
    });
    let has_choices = ["FORMCHECKBOX", "FORMDROPDOWN"].iter().any(|field| {
        let wide: Vec<u8> = field.encode_utf16().flat_map(u16::to_le_bytes).collect();
        [field.as_bytes(), &wide].iter().any(|it| memmem::find(&stream, it).is_some())
    });
    let cause = match () {
        () if has_skipped_deletion => "deleted, hidden or struck text",
        () if has_choices => "check boxes or drop-down lists",
        () => return Ok(()),
    };
    Err(Error::unsupported(format!(
        "it is a .doc file with {cause}, which would be misread: save it as .docx"
    )))
}
