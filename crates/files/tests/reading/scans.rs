//! Pictures, which Tesseract reads.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use llm_extract_files::{ErrorKind, File, Method, Options};

use crate::support::*;

const PAID: &str = "Paid 4,250.00 EUR";

#[test]
fn a_scan_is_read_beside_the_stamp_on_it() {
    let file = sample("scan-with-envelope-stamp.pdf");
    let found = lines(file.text());
    assert!(found[0].starts_with("Docusign Envelope ID"), "{found:?}");
    assert_eq!(found[1..], ["INVOICE INV-7781", "Acme Ltd", "Total due 4,250.00 EUR"]);
    assert_eq!((methods(&file), file.pages()[0].pictures(10).len()), (vec![Method::Ocr], 1));
}

#[test]
fn a_logo_does_not_make_a_page_a_picture() {
    for options in [Options::new(), without_tesseract()] {
        let file = File::open(sample_path("text-plus-logo-page.pdf"), &options).unwrap();
        assert_eq!(methods(&file), [Method::Text; 2]);
        assert!(file.pages().iter().all(|page| page.pictures(10).len() == 0));
    }
}

#[test]
fn each_image_format_gives_words_with_their_boxes() {
    let picture = DynamicImage::from(image::open(sample_path("paid.png")).unwrap().into_rgb8());
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        let file = read("", bytes.into_inner()).unwrap();
        assert_eq!(lines(file.text()), [PAID], "{format:?}");
        // The amount was drawn from 133 to 347 pixels across, and 60 to 101 down.
        let amount = &file.boxes(5..13)[0];
        let edges = [amount.left * 700.0, (amount.left + amount.width) * 700.0, amount.top * 160.0];
        assert!(
            edges.iter().zip([133.0, 347.0, 60.0]).all(|(a, b)| (a - b).abs() < 6.0),
            "{edges:?}"
        );
    }
}

#[test]
fn each_page_of_a_tiff_is_read_even_upside_down() {
    assert_eq!(sample("two.tiff").text(), format!("{PAID}\n\u{c}").repeat(2));
}

#[test]
fn a_tilted_photo_of_a_ruled_table_keeps_its_cells() {
    let table =
        rows(&[60, 160, 260], 60, 20, &["Item|Debit|Credit", "Rent|250.00|", "Salary||975.50"]);
    let rules = "50 695 300 60 re 150 695 100 60 re 50 715 300 20 re S";
    let drawn = pdf_with(
        "/CropBox [0 660 400 800]",
        &[],
        &[&format!("1 0.035 -0.035 1 25 0 cm {table} {rules}")],
    );
    let photo = read("", drawn).unwrap().pages()[0].image(1300).unwrap().unwrap();
    assert_eq!(
        lines(&text("", photo.bytes)),
        ["| Item | Debit | Credit |", "| Rent | 250.00 | |", "| Salary | | 975.50 |"]
    );
}

#[test]
fn a_picture_between_paragraphs_is_read_in_its_place() {
    let pixels = image::open(sample_path("paid.png")).unwrap().into_luma8();
    let hex: String = pixels.iter().map(|shade| format!("{shade:02x}")).collect();
    let keys = "/Subtype /Image /Width 700 /Height 160 /BitsPerComponent 8 /ColorSpace /DeviceGray /Filter /ASCIIHexDecode";
    let content = at(50, 100, "Before") + &at(50, 300, "After") + "280 0 0 64 50 560 cm /X Do";
    let bytes = pdf_with("", &[&stream(keys, &hex)], &[&content]);
    let read_with = |options: Options| File::from_bytes("", bytes.clone(), &options).unwrap();

    assert_eq!(lines(read_with(Options::new()).text()), ["Before", PAID, "After"]);
    assert_eq!(methods(&read_with(without_tesseract())), [Method::Picture]);
    let only_text = read_with(Options::new().method(Method::Text));
    assert_eq!((lines(only_text.text()).len(), methods(&only_text)), (2, vec![Method::Text]));
    let only_picture = read_with(Options::new().method(Method::Picture));
    assert_eq!((only_picture.text(), only_picture.pages()[0].pictures(10).len()), ("\u{c}", 1));
}

#[test]
fn a_picture_that_cannot_be_decoded_is_not_taken_for_a_blank_page() {
    let keys = "/Subtype /Image /Width 99 /Height 99 /ColorSpace /DeviceGray /Filter /DCTDecode";
    let error =
        read("", pdf_with("", &[&stream(keys, "0")], &["99 0 0 99 9 9 cm /X Do"])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
}

#[test]
fn an_invisible_stamp_is_not_taken_for_the_text_of_a_scan() {
    let keys = "/Subtype /Image /Width 120 /Height 120 /BitsPerComponent 8 /ColorSpace /DeviceGray";
    let content = format!("3 Tr {}", at(50, 700, "Received on the fifth of May"));
    let scan = format!("q 200 0 0 200 9 9 cm /X Do Q {content}");
    let file = pdf_with("", &[&stream(keys, &"0000~~~~".repeat(1800))], &[&scan]);
    assert_eq!(
        methods(&File::from_bytes("", file, &without_tesseract()).unwrap()),
        [Method::Picture]
    );
}

#[test]
fn a_missing_program_or_language_is_named() {
    for (options, named) in [
        (without_tesseract().method(Method::Ocr), "tesseract-ocr"),
        (Options::new().ocr_language("eng+xyz"), "lacks the language \"eng+xyz\""),
    ] {
        let error = File::open(sample_path("paid.png"), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Ocr && error.to_string().contains(named), "{error}");
    }
}
