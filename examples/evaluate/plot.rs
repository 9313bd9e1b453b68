//! Draws how the confidence improves with the number of checked documents, as SVG.

/// A kind of document, with its AUROC at each number of checked documents.
pub type Curve = (&'static str, Vec<(usize, f64)>);

const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#009e73", "#8a4f9e"];

pub fn svg(title: &str, curves: &[Curve]) -> String {
    let x = |count: usize| 70.0 + 290.0 * (count as f64 / 10.0).ln() / 20_f64.ln();
    let y = |auroc: f64| 40.0 + 400.0 * (1.0 - auroc.max(0.5));
    let text = |x: f64, y: f64, anchor: &str, colour: &str, words: &str| {
        let words = words.replace('&', "&amp;").replace('<', "&lt;");
        format!(
            r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#
        )
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="480" height="290" font-family="sans-serif" font-size="12">"#.to_owned(),
        r#"<rect width="480" height="290" fill="white"/>"#.to_owned(),
        text(240.0, 20.0, "middle", "black", title),
        text(215.0, 280.0, "middle", "black", "checked documents"),
    ];
    for auroc in (5..=10).map(|tenths| f64::from(tenths) / 10.0) {
        parts.push(format!(r##"<path d="M55 {:.0}H375" stroke="#ddd"/>"##, y(auroc)));
        parts.push(text(48.0, y(auroc) + 4.0, "end", "black", &format!("{auroc:.1}")));
    }
    parts.extend(
        crate::SIZES.map(|count| text(x(count), 260.0, "middle", "black", &count.to_string())),
    );
    for (row, ((name, points), colour)) in (0..).zip(curves.iter().zip(COLOURS)) {
        let points: Vec<_> =
            points.iter().map(|it| format!("{:.0},{:.0}", x(it.0), y(it.1))).collect();
        let points = points.join(" ");
        parts.push(format!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>"#
        ));
        parts.push(text(390.0, 50.0 + 18.0 * f64::from(row), "start", colour, name));
    }
    parts.join("\n") + "\n</svg>\n"
}
