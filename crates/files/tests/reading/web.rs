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
        ("<span class=qty>2</span><span class=price>50</span>", &["2 50"]),
    ] {
        assert_eq!(lines(&text("a.html", html)), expected, "{html}");
    }
}

#[test]
fn a_tables_cells_keep_their_columns() {
    for (html, expected) in [
        ("<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e", &["| a | b | c |", "| | d | e |"][..]),
        (
            "<tr><td>Item<td colspan=2>2023<td colspan=2>2024<tr><td>Tax<td>$<td>5<td><td><tr><td>Fee<td><td><td><td>7",
            &["| Item | 2023 | 2024 |", "| Tax | $5 | |", "| Fee | | 7 |"],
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
