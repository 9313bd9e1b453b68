//! Builds files for the tests.

use std::io::{Cursor, Write};

use llm_extract_files::{Error, File, Method, Options};

pub fn sample_path(name: &str) -> String {
    format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

pub fn sample(name: &str) -> File {
    File::open(sample_path(name), &Options::new()).unwrap()
}

pub fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<File, Error> {
    File::from_bytes(name, bytes, &Options::new())
}

pub fn text(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    read(name, bytes).unwrap().text().to_owned()
}

pub fn without_tesseract() -> Options {
    Options::new().tesseract("there-is-no-such-program")
}

pub fn methods(file: &File) -> Vec<Method> {
    file.pages().iter().map(|page| page.method()).collect()
}

/// The lines that are not blank, without the spaces that align them.
pub fn lines(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}

/// Draws `text` in 10 points, from `x` and `y` points off the top left of the page.
pub fn at(x: u32, y: u32, text: &str) -> String {
    format!("BT /F 10 Tf {x} {} Td ({text}) Tj ET ", 800 - y)
}

/// Draws rows whose cells are parted by `|`, in columns that start at `xs`, one under another.
pub fn rows(xs: &[u32], top: u32, pitch: u32, rows: &[&str]) -> String {
    let rows = (0..).zip(rows).flat_map(|(index, row)| {
        xs.iter().zip(row.split('|')).map(move |(x, cell)| at(*x, top + index * pitch, cell))
    });
    rows.collect()
}

pub fn stream(keys: &str, bytes: &str) -> String {
    format!("<< {keys} /Length {} >>\nstream\n{bytes}\nendstream", bytes.len())
}

/// A page of 600 by 800 points for each content stream.
pub fn pdf(contents: &[&str]) -> String {
    pdf_with("", &[], contents)
}

/// As [`pdf`], with more keys on each page, and with objects that are numbered from 4. The first
/// of them can be drawn as `/X`.
pub fn pdf_with(keys: &str, more: &[&str], contents: &[&str]) -> String {
    let first = 4 + more.len();
    let kids: String = (0..contents.len()).map(|it| format!("{} 0 R ", first + 2 * it)).collect();
    let resources = "/Resources << /Font << /F 3 0 R >> /XObject << /X 4 0 R >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Count {} /Kids [{kids}] >>", contents.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    objects.extend(more.iter().map(|object| object.to_string()));
    for content in contents {
        let resources = if keys.contains("/Resources") { "" } else { resources };
        let keys = format!("/Contents {} 0 R {keys} {resources}", objects.len() + 2);
        objects.push(format!("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {keys} >>"));
        objects.push(stream("", content));
    }
    let objects = (1..).zip(objects).map(|(id, object)| format!("{id} 0 obj\n{object}\nendobj\n"));
    format!("%PDF-1.5\n{}trailer\n<< /Root 1 0 R >>\n%%EOF", objects.collect::<String>())
}

/// The lines of a PDF with one page.
pub fn page(content: &str) -> Vec<String> {
    lines(&text("a.pdf", pdf(&[content])))
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A Word file with the given body, list definitions and styles.
pub fn word(body: &str, numbering: &str, styles: &str) -> Vec<u8> {
    const BASE: &str = "http://schemas.openxmlformats.org";
    let part = |root: &str, xml: &str| {
        format!(
            "<w:{root} xmlns:w='{BASE}/wordprocessingml/2006/main' \
            xmlns:m='{BASE}/officeDocument/2006/math'>{xml}</w:{root}>"
        )
    };
    let links = format!(
        "<Relationships xmlns='{BASE}/package/2006/relationships'><Relationship Id='a' \
        Type='{BASE}/officeDocument/2006/relationships/officeDocument' \
        Target='word/document.xml'/></Relationships>"
    );
    zip(&[
        ("[Content_Types].xml", &format!("<Types xmlns='{BASE}/package/2006/content-types'/>")),
        ("_rels/.rels", &links),
        ("word/document.xml", &part("document", &format!("<w:body>{body}</w:body>"))),
        ("word/numbering.xml", &part("numbering", numbering)),
        ("word/styles.xml", &part("styles", styles)),
    ])
}

/// An OpenDocument file whose body is `body`.
pub fn open_document(body: &str) -> Vec<u8> {
    let content = format!("<document-content><body>{body}</body></document-content>");
    zip(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("content.xml", &content)])
}
