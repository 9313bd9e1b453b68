//! Mail and its attachments.

use std::io::{Cursor, Write};

use llm_extract_files::{File, Method, Options};

use crate::support::{lines, read, sample, sample_bytes, text};

/// A mail with a body and one more part.
fn with_part(headers: &str, body: &str) -> String {
    format!(
        "Subject: Hi\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee this.\n--b\n{headers}\n\n{body}\n--b--\n"
    )
}

#[test]
fn a_mail_has_its_headers_its_decoded_body_and_a_page_for_each_attachment() {
    let file = sample("with-pdf.eml");
    let page = |index: usize| lines(&file.text()[file.pages()[index].span()]);
    assert_eq!(
        page(0),
        ["From: a@example.com", "Subject: Rechnung", "Anbei die Rechnung.", "Jürgen Müller"]
    );
    assert_eq!(page(1)[0], "Attachment: invoice.pdf");
    assert_eq!(page(1)[3], "| 02/03/2024 | Transfer A Jones | | 250.00 |");
    let start = file.text().find("Jones").unwrap();
    assert_eq!(file.boxes(start..start + 5)[0].page, 2);
}

#[test]
fn of_two_forms_of_the_body_the_html_is_read() {
    let mail = "Subject: =?UTF-8?B?R3LDvMOfZQ==?=\nMIME-Version: 1.0\n\
        Content-Type: multipart/alternative; boundary=b\n\n--b\n\nOpen it in a browser.\n--b\n\
        Content-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n\
        <p>Total =A35\n--b--\n";
    assert_eq!(lines(&text("", mail)), ["Subject: Grüße", "Total £5"]);
}

#[test]
fn an_enclosed_mail_is_read_and_a_signature_is_not() {
    let enclosed = with_part("Content-Type: message/rfc822", "Subject: Old\n\nTotal 5");
    assert_eq!(lines(&text("a.eml", enclosed))[3..], ["Subject: Old", "Total 5"]);
    let signed = with_part("Content-Type: application/pkcs7-signature", "\u{1}\u{0}");
    assert_eq!(lines(&text("a.eml", signed)), ["Subject: Hi", "See this."]);
}

#[test]
fn an_attachment_that_cannot_be_read_fails_the_mail_unless_only_text_is_asked_for() {
    let mail = with_part("Content-Type: application/rtf; name=bill.rtf", "{\\rtf1 5}");
    let message = read("a.eml", &*mail).unwrap_err().to_string();
    assert!(["bill.rtf", "RTF", "--read text"].iter().all(|it| message.contains(it)), "{message}");
    let file = File::from_bytes("a.eml", mail, &Options::new().method(Method::Text)).unwrap();
    assert_eq!(lines(file.text())[2..], ["Attachment: bill.rtf", "[It could not be read]"]);
}

#[test]
fn an_outlook_mail_is_read_as_any_other() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let (recipient, attachment) =
        ("/__recip_version1.0_#00000000", "/__attach_version1.0_#00000000");
    for (folder, name, bytes) in [
        ("", "__properties_version1.0", vec![0; 32]),
        ("", "__substg1.0_0037001F", wide("Grüße")),
        ("", "__substg1.0_0C1A001F", wide("Sales")),
        ("", "__substg1.0_5D01001F", wide("sales@example.com")),
        ("", "__substg1.0_1000001E", b"Total \xa35\r\n".to_vec()),
        (recipient, "__substg1.0_39FE001F", wide("b@example.com")),
        (attachment, "__substg1.0_3707001F", wide("a.pdf")),
        (attachment, "__substg1.0_37010102", sample_bytes("skewed.pdf")),
    ] {
        file.create_storage_all(format!("{folder}/")).unwrap();
        file.create_stream(format!("{folder}/{name}")).unwrap().write_all(&bytes).unwrap();
    }
    let expected = [
        "From: Sales <sales@example.com>",
        "To: b@example.com",
        "Subject: Grüße",
        "Total £5",
        "Attachment: a.pdf",
        "Subtotal 100.00",
    ];
    assert_eq!(lines(&text("", file.into_inner().into_inner()))[..6], expected);
}

#[test]
fn the_plain_body_is_read_if_the_html_is_empty_and_its_wrapped_lines_are_joined() {
    let mail = "Subject: Hi\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\
        Content-Type: text/plain; format=flowed; delsp=yes\n\nGB29 \nNWBK\n> old  \n> text\n--b\n\
        Content-Type: text/html\n\n<body></body>\n--b--\n";
    assert_eq!(lines(&text("a.eml", mail)), ["Subject: Hi", "GB29NWBK", "> old text"]);
}

#[test]
fn a_mail_that_was_cut_short_is_refused() {
    let mail = with_part("Content-Type: text/csv", "a,1\nb,2");
    let error = read("a.eml", &mail[..mail.find("b,2").unwrap()]).unwrap_err();
    assert!(error.to_string().contains("it ends before"), "{error}");
}
