//! The automatic numbers of headings and lists.

use crate::support::{lines, sample, text, word};

#[test]
fn clauses_have_the_numbers_that_are_shown() {
    let expected = [
        "# Article 1 Definitions",
        "## 1.1 Goods",
        "(a) steel bolts",
        "(b) brass nuts",
        "(i) metric only",
        "# Article 2 Payment",
        "## 2.1 Term",
        "Between.",
        "## 2.2 Interest",
        "(a) accrues daily",
        "7. Seventh item",
        "An interruption.",
        "8. Eighth item",
    ];
    for name in ["contract.docx", "contract.odt"] {
        assert_eq!(lines(sample(name).text())[2..15], expected, "{name}");
    }
    let expected = ["# I. Scope", "## I.1 Aim", "## I.2 Limits", "# II. Fees", "## II.1 Rates"];
    let mut outline = lines(sample("outline.odt").text());
    outline.retain(|line| line != "body");
    assert_eq!(outline, expected);
}

#[test]
fn a_word_list_is_continued_restarted_and_linked_as_its_definition_says() {
    let level = |depth, format, label, more| {
        format!(
            "<w:lvl w:ilvl='{depth}'><w:start w:val='1'/><w:numFmt w:val='{format}'/>{more}\
            <w:lvlText w:val='{label}'/></w:lvl>"
        )
    };
    let list = |id, definition, more| {
        format!("<w:num w:numId='{id}'><w:abstractNumId w:val='{definition}'/>{more}</w:num>")
    };
    let numbering = [
        "<w:abstractNum w:abstractNumId='1'>",
        &level(0, "upperRoman", "%1 &amp;", ""),
        &level(1, "decimalZero", "%1.%2", "<w:isLgl/>"),
        &level(2, "lowerLetter", "%3)", "<w:lvlRestart w:val='0'/>"),
        "</w:abstractNum><w:abstractNum w:abstractNumId='2'><w:numStyleLink w:val='S'/></w:abstractNum>",
        &list(1, 1, ""),
        &list(2, 1, "<w:lvlOverride w:ilvl='0'><w:startOverride w:val='40'/></w:lvlOverride>"),
        &list(3, 2, ""),
    ];
    let styles =
        "<w:style w:styleId='S'><w:pPr><w:numPr><w:numId w:val='1'/></w:numPr></w:pPr></w:style>";
    let item = |list, depth, more| {
        format!(
            "<w:p><w:pPr><w:numPr><w:ilvl w:val='{depth}'/><w:numId w:val='{list}'/></w:numPr>\
            {more}</w:pPr></w:p>"
        )
    };
    let items = [
        (item(1, 0, ""), "I &"),
        (item(1, 0, "<w:rPr><w:del w:id='1'/></w:rPr>"), ""),
        (item(1, 1, ""), "1.01"),
        (item(1, 2, ""), "a)"),
        (item(3, 0, ""), "II &"),
        (item(0, 0, "<w:pStyle w:val='S'/>"), ""),
        (item(1, 1, ""), "2.01"),
        (item(1, 2, ""), "b)"),
        (item(2, 0, ""), "XL &"),
        (item(2, 0, ""), "XLI &"),
    ];
    let (body, mut labels): (String, Vec<_>) = items.into_iter().unzip();
    labels.retain(|label| !label.is_empty());
    assert_eq!(lines(&text("", word(&body, &numbering.concat(), styles))), labels);
}
