//! A PDF's own text, its forms and its pages.

use llm_extract_files::ErrorKind;

use crate::support::{at, lines, page, pdf, pdf_with, read, sample, stream, text};

#[test]
fn a_form_feed_ends_each_page_and_each_word_has_its_box() {
    let file = read("", pdf(&[&at(60, 80, "One"), "", &at(300, 400, "Total 9.50")])).unwrap();
    assert_eq!(file.text(), "One\n\u{c}\u{c}Total 9.50\n\u{c}");
    assert_eq!(&file.text()[file.pages()[2].span()], "Total 9.50\n");
    let start = file.text().find("9.50").unwrap();
    let [word] = &file.boxes(start..start + 4)[..] else { panic!("not one box") };
    let points = [word.left * 600.0, word.top * 800.0, word.width * 600.0, word.height * 800.0];
    assert_eq!((word.page, points.map(f64::round)), (3, [325.0, 392.0, 19.0, 10.0]));
}

#[test]
fn a_page_is_drawn_at_the_size_that_is_asked_for() {
    let file = read("", pdf(&["0 400 300 400 re f"])).unwrap();
    let image = image::load_from_memory(&file.pages()[0].image(80).unwrap().unwrap().bytes)
        .unwrap()
        .into_luma8();
    assert_eq!(image.dimensions(), (60, 80));
    assert!(image.get_pixel(10, 10).0[0] < 20 && image.get_pixel(50, 70).0[0] > 235);
}

#[test]
fn typed_values_and_ticks_stand_beside_their_labels() {
    for name in ["form-filled.pdf", "form-needappearances.pdf"] {
        let expected = ["Name: Maria Keller", "Amount: 412.80", "[ ] Approved [x] Rejected"];
        assert_eq!(lines(sample(name).text())[1..], expected, "{name}");
    }
}

#[test]
fn radio_buttons_lists_and_comments_are_read() {
    let radio = |x, look| {
        format!(
            "<< /Subtype /Widget /Parent 4 0 R /Rect [{x} 698 {} 708] /AP << /N << /{look} 5 0 R >> >> >>",
            x + 10
        )
    };
    let list = "<< /Subtype /Widget /FT /Ch /V (de) /Opt [[(fr) (France)] [(de) <FEFF004B00F6006C006E>]] /Rect [100 676 200 690] >>";
    let note = "<< /Subtype /Text /Contents (Pay by May) /Rect [0 0 9 9] >>";
    let keys = format!("/Annots [{} {} {list} {note}]", radio(50, "A"), radio(150, "B"));
    let labels = at(64, 100, "Cash") + &at(164, 100, "Card") + &at(50, 120, "City:");
    let file =
        pdf_with(&keys, &["<< /FT /Btn /V /B >>", &stream("/BBox [0 0 1 1]", "")], &[&labels]);
    assert_eq!(lines(&text("", file)), ["[ ] Cash [x] Card", "City: Köln", "Comment: Pay by May"]);
}

#[test]
fn a_tick_that_is_only_drawn_is_read() {
    let boxes = "50 698 10 10 re S 150 698 10 10 re S 152 703 m 155 700 l 159 707 l S ";
    assert_eq!(
        page(&(boxes.to_owned() + &at(64, 100, "Cash") + &at(164, 100, "Card"))),
        ["[ ] Cash [x] Card"]
    );
}

#[test]
fn text_in_a_form_or_after_a_next_line_operator_keeps_its_place() {
    let form = stream("/Subtype /Form /BBox [0 0 50 20]", "BT /F 10 Tf (9.50) Tj ET");
    let content = "BT /F 10 Tf 12 TL 50 700 Td (Tea) Tj (Total) ' ET 1 0 0 1 200 688 cm /X Do";
    assert_eq!(lines(&text("", pdf_with("", &[&form], &[content]))), ["Tea", "Total 9.50"]);
}

#[test]
fn what_is_drawn_twice_comes_once_and_what_is_not_shown_not_at_all() {
    assert_eq!(page(&at(50, 100, "Total 1100").repeat(2)), ["Total 1100"]);
    assert_eq!(page(&at(50, 100, "Total.........9.50")), ["Total 9.50"]);
    assert_eq!(
        page(&(at(50, 100, "Shown") + &at(900, 100, "Outside") + "3 Tr " + &at(50, 200, "Hidden"))),
        ["Shown"]
    );
}

/// Reads `text` in a font that gives the letter A the meaning `unicode`, and the look of `glyph`.
fn with_mapped_letter(glyph: &str, unicode: &str, shown: &str) -> Vec<String> {
    let map = format!(
        "/CIDInit /ProcSet findresource begin begincmap 1 begincodespacerange <00> <FF> \
        endcodespacerange {unicode} endcmap end"
    );
    let font = format!(
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 4 0 R /Encoding << /Differences [65 /{glyph}] >> >>"
    );
    let keys = format!("/Resources << /Font << /F {font} >> >>");
    lines(&text("", pdf_with(&keys, &[&stream("", &map)], &[&at(50, 100, shown)])))
}

#[test]
fn a_minus_that_its_font_does_not_name_is_told_by_its_shape() {
    assert_eq!(
        with_mapped_letter("minus", "1 beginbfchar <41> <FFFD> endbfchar", "A0.93"),
        ["-0.93"]
    );
}

#[test]
fn right_to_left_text_comes_in_reading_order() {
    let hebrew = "2 beginbfchar <41> <05D0> <42> <05D1> endbfchar";
    assert_eq!(with_mapped_letter("A", hebrew, "250 BA"), ["אב 250"]);
}

#[test]
fn a_file_that_lost_pages_is_refused() {
    let whole = pdf(&[&at(50, 100, "One"), &at(50, 100, "Two")]);
    let error = read("", &whole[..whole.find("7 0 obj").unwrap()]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
}

#[test]
fn struck_text_is_marked_but_not_text_that_is_underlined_or_crossed_by_a_border() {
    let content = at(50, 100, "5,0007,500")
        + "50 703 m 75 703 l S "
        + &at(50, 120, "old price")
        + "50 683 m 89 683 l S "
        + &at(50, 140, "Total")
        + "50 659 m 72 659 l S "
        + &at(50, 160, "Note")
        + "20 643 m 500 643 l S ";
    assert_eq!(page(&content), ["~~5,000~~7,500", "~~old price~~", "Total", "Note"]);
}

#[test]
fn attached_files_follow_the_pages() {
    let with = |name: &str, keys: &str, content: &str| {
        let file = format!("<< /F ({name}) /EF << /F 4 0 R >> {keys} >>");
        let pinned = format!("/Annots [<< /Subtype /FileAttachment /FS {file} >>]");
        let list = format!("/Names << /EmbeddedFiles << /Kids [<< /Names [(a) {file}] >>] >> >>");
        let make = |keys| pdf_with(keys, &[&stream("", content)], &[&at(50, 100, "Bill")]);
        let listed = |pdf: String| pdf.replace("/Catalog", &format!("/Catalog {list}"));
        [make(&pinned), listed(make("")), listed(make(&pinned))].map(|pdf| read("", pdf))
    };
    for file in with("hours.csv", "", "May,12") {
        assert_eq!(file.unwrap().text(), "Bill\n\u{c}Attachment: hours.csv\n\nMay,12");
    }
    for file in with("bill.xml", "/AFRelationship /Alternative", "<Bill/>") {
        assert!(file.unwrap().text().ends_with("which is not read]"));
    }
    for file in with("terms.rtf", "", "{\\rtf1 5}") {
        assert!(file.unwrap_err().to_string().contains("terms.rtf"));
    }
}
