//! What is read from each kind of file.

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

/// A page for each content stream, which may draw the image `/Scan` and the form `/Cell`.
fn pdf(contents: &[&str]) -> String {
    let stream = |keys: &str, bytes: &str| {
        format!("<< {keys} /Length {} >>\nstream\n{bytes}\nendstream", bytes.len())
    };
    let kids: String = (0..contents.len()).map(|at| format!("{} 0 R ", 6 + 2 * at)).collect();
    let resources = "/Resources << /Font << /F 3 0 R >> /XObject << /Scan 4 0 R /Cell 5 0 R >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Count {} /Kids [{kids}] >>", contents.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        stream(
            "/Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray",
            "0",
        ),
        stream(
            &format!("/Subtype /Form /BBox [0 0 50 20] {resources}"),
            "BT /F 10 Tf (9.50) Tj ET",
        ),
    ];
    for content in contents {
        let keys = format!("/Contents {} 0 R {resources}", objects.len() + 2);
        objects.push(format!("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {keys} >>"));
        objects.push(stream("", content));
    }
    let objects = (1..).zip(objects).map(|(id, object)| format!("{id} 0 obj\n{object}\nendobj\n"));
    format!("%PDF-1.5\n{}trailer\n<< /Root 1 0 R >>\n%%EOF", objects.collect::<String>())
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
fn text_in_a_form_or_after_a_next_line_operator_keeps_its_place() {
    let page = "BT /F 10 Tf 12 TL 50 700 Td (Tea) Tj (Total) ' ET 1 0 0 1 200 688 cm /Cell Do";
    assert_eq!(read("a.pdf", pdf(&[page])), ["a.pdf=Tea\nTotal  9.50"]);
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
