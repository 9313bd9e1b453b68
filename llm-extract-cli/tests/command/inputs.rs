//! What is read from each kind of file.

use pdf_extract::{Document, Object, Stream, dictionary};
use serde_json::json;

use crate::support::Desk;

/// For each document, `id=text` as the model saw it, or `id!message`.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let desk = Desk::with_model(|_, document| Some(json!({"text": document})));
    desk.write("s", r#"{"type": "object", "properties": {"text": {"type": "string"}}}"#);
    let input = if name == "stdin" { "-" } else { name };
    let ran = desk.write(name, bytes).run(&format!("run --schema s --model llamacpp/m {input}"));
    let outcome = |line: &serde_json::Value| match (
        line["id"].as_str().unwrap(),
        line["value"]["text"].as_str(),
    ) {
        (id, Some(text)) => format!("{id}={text}"),
        (id, None) => format!("{id}!{}", line["error"]["message"].as_str().unwrap()),
    };
    ran.lines().iter().map(outcome).collect()
}

#[test]
fn a_table_gives_the_same_documents_however_it_was_saved() {
    for (name, table) in [
        ("t.csv", "id,text\n1,\"a, \"\"b\"\"\nc\"\n2,5\" é\n"),
        ("t.CSV", "\u{feff}ID;Text\r\n1;\"a, \"\"b\"\"\r\nc\"\r\n;\r\n\r\n2;5\" é"),
        ("t.csv", "Orders, May\n\nnote, text , id\nx,\"a, \"\"b\"\"\nc\",1\n,,\n,5\" é,2,\n"),
        ("t.csv", "sep=\t\rid\ttext\r1\t\"a, \"\"b\"\"\rc\"\rid\ttext\r2\t5\" é\r"),
        (
            "t.jsonl",
            "\u{feff}{\"id\":1,\"text\":\"a, \\\"b\\\"\\nc\"}\r\n\r\n{\"id\":\"2\",\"text\":\"5\\\" é\",\"x\":0}",
        ),
    ] {
        assert_eq!(read(name, table), ["1=a, \"b\"\nc", "2=5\" é"], "{table:?}");
    }
    assert_eq!(read("stdin", "\u{feff}a\r\nb"), ["-=a\nb"]);
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    for (name, bytes, expected) in [
        ("t.csv", &b"id,text\n1,a, b\n2,c"[..], &["1!line 2 has more cells", "2=c"][..]),
        ("t.csv", b"id,text\n,a\n2", &["t.csv:2!the row has no id", "2!line 3 has no `text`"]),
        ("t.csv", b"id,text\n1,\"a\n2,\"b\"\n", &["t.csv!line 2 has a quote that is not closed"]),
        ("t.csv", b"id,text\n1,\"a", &["t.csv!line 2 has a quote that is not closed"]),
        ("t.csv", b"id,body\n1,a", &["t.csv!it has no header"]),
        ("t.csv", b"id,text,Text\n1,a,b", &["t.csv!its header has two columns"]),
        ("t.csv", b"id,text\n", &["t.csv!the table has no documents"]),
        (
            "t.jsonl",
            b"{\"id\":1}\n{\"id\n{\"id\":3,\"text\":\"a\"}",
            &["1!line 1 has no", "t.jsonl:2!EOF", "3=a"],
        ),
        ("a.txt", b"\xa35", &["a.txt!it is not UTF-8"]),
        ("a.txt", b"a\0b\0", &["a.txt!it is not UTF-8"]),
        ("a.png", b"a", &["a.png!it is not a PNG"]),
        ("a.pdf", b"%PDF-1.4 a", &["a.pdf!it is not a PDF, or it is damaged"]),
    ] {
        let found = read(name, bytes);
        let fits = found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| a.starts_with(b));
        assert!(fits, "{found:?} is not {expected:?}");
    }
}

/// A page for each content stream. One that draws `/Scan` has that image.
fn pdf(contents: &[&str]) -> Vec<u8> {
    let mut pdf = Document::with_version("1.5");
    let root = pdf.new_object_id();
    let font = pdf.add_object(
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"},
    );
    let image = dictionary! {"Subtype" => "Image", "Width" => 1, "Height" => 1, "BitsPerComponent" => 8, "ColorSpace" => "DeviceGray"};
    let image = pdf.add_object(Stream::new(image, vec![0]));
    let page = |content: &&str| {
        let mut resources = dictionary! {"Font" => dictionary! {"F" => font}};
        if content.contains("/Scan") {
            resources.set("XObject", dictionary! {"Scan" => image});
        }
        let content = pdf.add_object(Stream::new(dictionary! {}, content.as_bytes().to_vec()));
        Object::from(pdf.add_object(dictionary! {
            "Type" => "Page", "Parent" => root, "Contents" => content, "Resources" => resources,
            "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
        }))
    };
    let pages: Vec<_> = contents.iter().map(page).collect();
    pdf.set_object(
        root,
        dictionary! {"Type" => "Pages", "Count" => pages.len() as i64, "Kids" => pages},
    );
    let catalog = pdf.add_object(dictionary! {"Type" => "Catalog", "Pages" => root});
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

const BY_COLUMNS: &str = "BT /F 10 Tf 50 700 Td (Copy paper) Tj 0 -12 Td (Toner) Tj ET \
    BT /F 10 Tf 200 700 Td (4) Tj 0 -12 Td (2) Tj ET";

#[test]
fn a_pdfs_rows_stay_whole_in_whatever_order_or_direction_they_were_drawn() {
    let on_its_side = format!("0 1 -1 0 800 0 cm {BY_COLUMNS}");
    let rows = "Copy paper  4\nToner  2";
    assert_eq!(
        read("a.pdf", pdf(&[BY_COLUMNS, &on_its_side])),
        [format!("a.pdf={rows}\n\n{rows}")]
    );
}

#[test]
fn a_scanned_page_is_never_left_out_and_an_image_is_attached() {
    let stamped = "/Scan Do BT /F 10 Tf 50 20 Td (Page 2) Tj ET";
    for pages in [&["/Scan Do"][..], &[BY_COLUMNS, "/Scan Do"], &[BY_COLUMNS, stamped]] {
        let found = read("a.pdf", pdf(pages));
        assert!(found[0].starts_with("a.pdf!") && found[0].contains("PDF"), "{found:?}");
    }
    assert!(read("a.jpg", b"\x89PNG\r\n")[0].contains("data:image/png;base64,iVBORw0K"));
}
