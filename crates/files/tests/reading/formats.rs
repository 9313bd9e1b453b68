//! Plain text, and what is not read.

use llm_extract_files::{File, Options};

use crate::support::{read, sample_bytes, text, without_tesseract, zip};

#[test]
fn a_text_is_the_same_however_it_was_saved() {
    let wide = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        "\u{feff}£5\r\nBM".encode_utf16().flat_map(order).collect()
    };
    for bytes in
        ["£5\nBM".into(), "\u{feff}£5\rBM".into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
    {
        assert_eq!(text("a.txt", bytes), "£5\nBM");
    }
    let western = Options::new().encoding("latin1").unwrap();
    assert_eq!(File::from_bytes("", b"\xa35", &western).unwrap().text(), "£5");
    let paged = read("", "a\n\u{c}b\n").unwrap();
    assert_eq!((paged.text(), paged.pages().len()), ("a\n\u{c}b\n", 2));
}

#[test]
fn what_is_not_read_is_named() {
    for (name, bytes, named) in [
        ("a.txt", b"\xa35".to_vec(), "--encoding"),
        ("a.txt", b"a\0b\0".to_vec(), "--encoding"),
        ("a", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom".to_vec(), "MP4"),
        ("a.doc", b"{\\rtf1 a}".to_vec(), "RTF"),
        ("a", zip(&[("a.txt", "a")]), "ZIP archive"),
        ("a.pdf", b"<html>Not found</html>".to_vec(), "not a PDF"),
        ("a.pdf", b"%PDF-1.4 a".to_vec(), "not a PDF, or it is damaged"),
        ("a.docx", sample_bytes("letter.docx")[..2000].to_vec(), "damaged"),
    ] {
        let message = read(name, bytes).unwrap_err().to_string();
        assert!(message.contains(named), "{name}: {message}");
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_boxes_that_lie_in_its_text() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in [
        "form-filled.pdf",
        "skewed.pdf",
        "with-pdf.eml",
        "book.xls",
        "book.xlsx",
        "book.ods",
        "two.tiff",
    ] {
        for _ in 0..40 {
            let mut bytes = sample_bytes(name);
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..bytes.len());
                bytes[at] = if random.bool() { random.u8(..) } else { random.u8(b'0'..=b'9') };
            }
            let Ok(file) = File::from_bytes(name, bytes, &without_tesseract()) else { continue };
            for word in file.boxes(0..file.text().len()) {
                assert!(file.text().get(word.span).is_some() && word.page <= file.pages().len());
            }
        }
    }
}
