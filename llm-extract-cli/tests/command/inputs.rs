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

#[test]
fn a_file_is_sent_as_the_text_that_the_text_command_prints() {
    let page = "<table><tr><th>Item<th>Out<th>In<tr><td>Pay<td><td>250.00</table>";
    let table = "| Item | Out | In     |\n| Pay  |     | 250.00 |";
    assert_eq!(read("a.html", page), [format!("a.html={table}")]);
    let ran = Desk::new().write("a.html", page).run("text a.html");
    assert_eq!((ran.status, ran.out), (0, format!("{table}\n")));
}

#[test]
fn a_text_that_is_not_utf8_needs_its_encoding_named() {
    let desk = Desk::new();
    let ran = desk.write("a.txt", b"\xa35\x1b").run("text a.txt");
    assert!(ran.status == 1 && ran.err.contains("--encoding"), "{}", ran.err);
    assert_eq!(desk.run("text --encoding windows-1252 a.txt").out, "£5\\u001b\n");
    assert_eq!(desk.run("text --encoding klingon a.txt").status, 2);
}

#[test]
fn a_folder_is_read_without_what_is_no_document_and_past_a_file_that_is_too_large() {
    let desk = Desk::with_model(|_, _| Some(json!({})));
    std::fs::create_dir(desk.path("in")).unwrap();
    desk.write("in/a.txt", "a").write("in/Thumbs.db", "\0").write("in/~$a.docx", "\0");
    desk.write("in/s.json", r#"{"type": "object", "properties": {"a": {"type": "string"}}}"#);
    std::fs::File::create(desk.path("in/film.mp4")).unwrap().set_len(600_000_000).unwrap();
    for skipped in [3, 4] {
        let ran = desk.run("run --schema in/s.json --journal in/j.jsonl --model llamacpp/m in");
        let codes: Vec<_> = ran.lines().iter().map(|it| it["error"]["code"].clone()).collect();
        assert_eq!(codes, [json!(null), json!("too_large")], "{}", ran.err);
        let count = ran.err.split("skipped ").nth(1).unwrap()[..1].parse::<u32>().unwrap();
        assert!(count >= skipped, "{}", ran.err);
    }
}

#[test]
fn a_document_that_comes_twice_is_refused_with_its_files() {
    let desk = Desk::with_model(|_, _| Some(json!({"n": "1"})));
    desk.write("s", desk.run("init n").out).write("in/a", "1");
    desk.write("old.jsonl", r#"{"id": "in/a", "value": {"n": "1"}}"#);
    for (inputs, words) in [
        ("in ./in/a", "the input in/a is repeated, as ./in/a"),
        ("in old.jsonl", "is repeated, in in/a and in old.jsonl"),
    ] {
        let ran = desk.run(&format!("run --schema s --model llamacpp/m {inputs}"));
        assert!(ran.status == 2 && ran.err.contains(words), "{}", ran.err);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_into_a_file_that_the_command_reads() {
    let desk = Desk::with_model(|_, _| Some(json!({"n": "1"})));
    desk.write("s", desk.run("init n").out).write("a", "1").write("journal", "");
    for name in ["s", "a", "journal"] {
        let before = std::fs::read(desk.path(name)).unwrap();
        let file = std::fs::File::options().append(true).open(desk.path(name)).unwrap();
        let mut command = desk.command("run --schema s --model llamacpp/m --journal journal a");
        assert_eq!(command.stdout(file).output().unwrap().status.code(), Some(2));
        assert_eq!(std::fs::read(desk.path(name)).unwrap(), before);
    }
    assert_eq!(desk.requests(), 0);
}
