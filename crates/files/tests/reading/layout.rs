//! Tables and columns of prose.

use crate::support::{at, lines, page, pdf, rows, sample, text};

#[test]
fn a_value_keeps_its_column_beside_an_empty_cell() {
    let table = "\
        | Date       | Description      | Money out | Money in |\n\
        | 01/03/2024 | Transfer J Smith | 250.00    |          |\n\
        | 02/03/2024 | Transfer A Jones |           | 250.00   |\n\u{c}";
    assert_eq!(sample("debit-credit.pdf").text(), table);
}

#[test]
fn rows_stay_whole_in_whatever_order_or_direction_they_were_drawn() {
    let by_columns =
        rows(&[50], 100, 12, &["Copy paper", "Toner"]) + &rows(&[200], 100, 12, &["4", "2"]);
    assert_eq!(page(&by_columns), ["Copy paper 4", "Toner 2"]);
    assert_eq!(page(&format!("0 1 -1 0 800 0 cm {by_columns}")), ["Copy paper 4", "Toner 2"]);
}

#[test]
fn a_heading_finds_its_values_though_they_are_aligned_in_another_way() {
    let headings = rows(&[50, 200, 320], 100, 0, &["Item|Debit|Credit"]);
    let values = rows(&[50, 285, 405], 112, 12, &["Rent|25.00|", "Pay||30.00"]);
    assert_eq!(
        page(&(headings + &values)),
        ["| Item | Debit | Credit |", "| Rent | 25.00 | |", "| Pay | | 30.00 |"]
    );
}

#[test]
fn a_centred_heading_belongs_to_the_text_that_reaches_under_it() {
    let table = rows(&[50, 190, 400], 100, 0, &["Code|Description|Amount"])
        + &rows(&[50, 100, 340], 120, 20, &["K1|Salary|11.56", "K2|Toner|8.31", "K3|Lamp|4.00"])
        + &at(100, 172, "with a brass shade and a cord");
    assert_eq!(page(&table)[..2], ["Code Description Amount", "K1 Salary 11.56"]);
}

#[test]
fn a_table_keeps_its_columns_on_a_page_where_one_is_empty() {
    let xs = [50, 200, 300];
    let first = rows(&xs, 100, 12, &["Item|Debit|Credit", "Rent|25.00|", "Pay||30.00"]);
    let second = rows(&xs, 100, 12, &["Gift||10.00", "Tax||12.00"]);
    assert_eq!(
        lines(&text("a.pdf", pdf(&[&first, &second])))[3..],
        ["| Gift | | 10.00 |", "| Tax | | 12.00 |"]
    );
}

#[test]
fn a_row_whose_cell_wraps_is_one_line_and_two_rows_are_never_joined() {
    let xs = [50, 120, 300];
    let table = rows(&xs, 100, 20, &["Code|Article|Amount", "K1|Desk lamp with|25.00"])
        + &at(120, 132, "Brass Shade")
        + &rows(&xs, 152, 20, &["K2|Chair|30.00", "K3|Mat|4.00"]);
    let expected = [
        "Code Article Amount",
        "K1 Desk lamp with Brass Shade 25.00",
        "K2 Chair 30.00",
        "K3 Mat 4.00",
    ];
    assert_eq!(page(&table), expected);
}

#[test]
fn headings_on_end_stand_over_their_columns() {
    let on_end = |x, text| format!("BT /F 10 Tf 0 1 -1 0 {x} 700 Tm ({text}) Tj ET ");
    let table = on_end(210, "Jim Hines")
        + &on_end(240, "Sue Allor")
        + &rows(&[50, 200, 230], 115, 12, &["Alcona Township|47|", "Curtis Township||25"]);
    assert_eq!(
        page(&table),
        ["| | Jim Hines | Sue Allor |", "| Alcona Township | 47 | |", "| Curtis Township | | 25 |"]
    );
}

#[test]
fn prose_in_columns_is_read_one_column_after_the_other() {
    let drawn_across = [
        "The supplier shall deliver all of the|after the date of the written notice,",
        "goods to the address that is given|and the customer shall pay for them",
        "in the order, within thirty days and|by the end of the following month,",
        "in no case later than sixty days|unless both agree on another date.",
    ];
    let side = |side| drawn_across.map(|line| line.split('|').nth(side).unwrap());
    assert_eq!(page(&rows(&[50, 230], 100, 12, &drawn_across)), [side(0), side(1)].concat());
}

#[test]
fn a_table_of_wordy_cells_is_not_taken_for_prose() {
    let table = [
        "Delivery of all the goods|Within thirty days of the order",
        "Payment of each invoice|By the end of the next month",
        "Notice to end the contract|Three months before it renews",
        "Repair of faulty goods|Within ten days of the claim",
    ];
    assert_eq!(page(&rows(&[50, 230], 100, 12, &table)), table.map(|row| row.replace('|', " ")));
}

#[test]
fn a_tilted_page_keeps_each_amount_in_its_row() {
    let expected = ["Subtotal 100.00", "Delivery 15.00", "VAT 23.00", "Total due 138.00"];
    assert_eq!(lines(sample("skewed.pdf").text()), expected);
    assert_eq!(
        lines(sample("ocr-skew-1deg.pdf").text())[3],
        "Total amount due for payment 2,525.10"
    );
}

#[test]
fn text_that_overlaps_or_is_raised_stays_apart() {
    let watermarked = lines(sample("watermark.pdf").text());
    assert_eq!((&*watermarked[22], &*watermarked[40]), ("Item 23 1814.00 2902.50", "DRAFT 2024"));
    assert_eq!(
        lines(sample("superscript.pdf").text())[3..],
        ["Revenue 4,250^1", "Cell count 3 x 10^6"]
    );
    assert_eq!(page(&(at(50, 100, "2902.50") + &at(62, 100, "777"))), ["2902.50 777"]);
    assert_eq!(page("BT /F 10 Tf 50 700 Td (May 1) Tj 3 Ts /F 7 Tf (st) Tj ET"), ["May 1st"]);
}

#[test]
fn a_heading_over_several_columns_is_repeated_in_each() {
    let xs = [50, 200, 260, 320, 380];
    let table = |headings: &str, subheadings, rules: &str| {
        let body = rows(&xs, 120, 20, &[subheadings, "Rent|1.00|2.00|3.00|4.00"]);
        page(&(rows(&[215, 385], 100, 0, &[headings]) + &body + rules))[0].clone()
    };
    assert_eq!(table("2023|2024", "Item|In|Out|In|Out", ""), "| | 2023 | 2023 | 2024 | 2024 |");

    let (regions, repeated) = ("Item|North|South|West|All", "| | Home | Home | Home | Away |");
    let upright = |x, top| format!("{x} 650 m {x} {top} l S ");
    let frame = upright(190, 712) + &upright(250, 692) + &upright(310, 692) + &upright(370, 712);
    assert_eq!(table("Home|Away", regions, &frame), repeated);
    assert_eq!(table("Home|Away", regions, "195 695 m 360 695 l S"), repeated);
    // With no rules, this could be the first line of two wrapped headings.
    assert_eq!(table("Home|Away", regions, ""), "| | Home | | | Away |");
}

#[test]
fn justified_columns_stay_apart_though_the_gutter_is_as_narrow_as_their_spaces() {
    let line = |index: u32| {
        let words = if index.is_multiple_of(2) { "aaaaa|bbbbb|ddddd" } else { "aaa|bbbbbbbbb|ddd" };
        let starts = if index.is_multiple_of(2) { [0, 36, 72] } else { [0, 25, 83] };
        rows(&starts.map(|it| 50 + it), 100 + 12 * index, 0, &[words])
            + &rows(&starts.map(|it| 160 + it), 100 + 12 * index, 0, &[&words.replace('a', "e")])
    };
    let text = page(&(0..8).map(line).collect::<String>());
    assert_eq!(text.iter().map(|line| &line[..1]).collect::<String>(), "aaaaaaaaeeeeeeee");
}
