//! Web pages.

use crate::support::{lines, text};

#[test]
fn a_page_gives_its_visible_text() {
    for (html, expected) in [
        (
            "<title>x</title><style>p{}</style><script>1</script><p>J&uuml;rgen <b>M</b>&uuml;ller",
            &["Jürgen Müller"][..],
        ),
        ("<p hidden>a<p style='DISPLAY: none'>b<p>c<br>d", &["c", "d"]),
        (
            "<h2>Terms</h2><ol start=3><li>a<ul><li>b</ul><li>c</ol>",
            &["## Terms", "3. a", "- b", "4. c"],
        ),
        (
            "4,250<sup>1</sup> on the 1<sup>st</sup>, <del>9.99</del> 7.99",
            &["4,250^1 on the 1st, ~~9.99~~ 7.99"],
        ),
        (
            "<input type=checkbox checked>A <input value=5> <select><option>x<option selected>y</select>",
            &["[x] A 5 y"],
        ),
        ("<ol type=a start=2><li>x</ol><ol reversed><li>y<li>z</ol>", &["b. x", "2. y", "1. z"]),
        ("<div style='display: flex'><b>Qty</b><b>2</b><b>15.00</b></div>", &["Qty 2 15.00"]),
        (
            "<style>/* } */ .a, p#b { display: none } .old { text-decoration: line-through }</style>\
            <p class=a>x<p id=b>y<p><i class=old>30</i> 19",
            &["~~30~~ 19"],
        ),
        // A rule that may not apply, or may be overridden, hides nothing.
        (
            "<style>@media print { .a { display: none } } .tab, .hide { display: none }\
            .tab.open { display: block } @media (width > 9em) { .md\\:show { display: flex } }</style>\
            <p class=a>x<p class='tab open'>y<p class='hide md:show'>z<p class=hide>no",
            &["x", "y", "z"],
        ),
        ("<span class=qty>2</span><span class=price>50</span>", &["2 50"]),
    ] {
        assert_eq!(lines(&text("a.html", html)), expected, "{html}");
    }
}

#[test]
fn a_tables_cells_keep_their_columns() {
    for (html, expected) in [
        ("<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e", &["a b c", "a d e"][..]),
        (
            "<tr><td>Item<td colspan=2>2023<td colspan=2>2024<tr><td>Tax<td>$<td>5<td><td><tr><td>Fee<td><td><td><td>7",
            &["| Item | 2023 | 2024 |", "| Tax | $5 | |", "| Fee | | 7 |"],
        ),
        // An amount that spans rows is not repeated.
        (
            "<tr><td><td colspan=2>2023<tr><td>Item<td>Net<td>Post<tr><td>A<td>1<td rowspan=2>9.50<tr><td>B<td>2",
            &["| | 2023 | 2023 |", "| Item | Net | Post |", "| A | 1 | 9.50 |", "| B | 2 | |"],
        ),
        (
            "<tr><td><p>Dear Ann<tr><td><table><tr><td>a<td>1<tr><td>b<td>2</table>",
            &["Dear Ann", "a 1", "b 2"],
        ),
    ] {
        assert_eq!(lines(&text("a.html", format!("<table>{html}</table>"))), expected, "{html}");
    }
}

#[test]
fn a_page_is_decoded_as_a_browser_would() {
    assert_eq!(text("a.html", b"<p>15 \x80"), "15 €");
    assert_eq!(text("a.html", b"<meta charset=\"iso-8859-7\"><p>\xe1"), "α");
}
