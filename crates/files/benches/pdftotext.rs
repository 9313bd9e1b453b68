//! Times the reading of PDFs beside `pdftotext -layout`, which must be installed.
//!
//! It makes statements of 200 and 2,000 pages. Any PDFs that are named are timed too.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use flate2::write::ZlibEncoder;
use llm_extract_files::{File, Options};

/// A page with two paragraphs and a ruled table of 40 rows.
fn page(number: usize) -> Vec<u8> {
    let mut content = String::new();
    let mut show = |x: usize, y: usize, text: &str| {
        writeln!(content, "BT /F 9 Tf {x} {y} Td ({text}) Tj ET").unwrap();
    };
    for line in 0..12 {
        let words = "The supplier shall deliver the goods to the address in the order";
        show(
            50,
            790 - 11 * line,
            &format!("{words}, and invoice them under clause {number}.{line} of this agreement."),
        );
    }
    for row in 0..40 {
        let (y, amount) = (630 - 14 * row, (number * 7919 + row * 104_729) % 1_000_000);
        show(50, y, &format!("{:02}/03/2024", row % 28 + 1));
        show(130, y, &format!("Card payment, reference {amount}"));
        show(
            if amount % 3 == 0 { 340 } else { 420 },
            y,
            &format!("{}.{:02}", amount / 100, amount % 100),
        );
        show(500, y, &format!("{}.00", amount / 7));
    }
    (0..40).for_each(|row| writeln!(content, "45 {} 510 14 re S", 626 - 14 * row).unwrap());
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn statement(pages: usize) -> Vec<u8> {
    let kids: String = (0..pages).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let mut objects: Vec<Vec<u8>> = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Count {pages} /Kids [{kids}] >>").into(),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
    ];
    for content in (0..pages).map(page) {
        let keys = "/Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >>";
        objects.push(format!("<< {keys} /Contents {} 0 R >>", objects.len() + 2).into());
        let head = format!("<< /Filter /FlateDecode /Length {} >>\nstream\n", content.len());
        objects.push([head.as_bytes(), &content, b"\nendstream"].concat());
    }
    let (mut pdf, count) = (b"%PDF-1.5\n".to_vec(), objects.len() + 1);
    let mut index = format!("xref\n0 {count}\n0000000000 65535 f \n");
    for (id, object) in (1..).zip(objects) {
        writeln!(index, "{:010} 00000 n ", pdf.len()).unwrap();
        pdf.extend([format!("{id} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    let end =
        format!("trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", pdf.len());
    [pdf, index.into(), end.into()].concat()
}

/// The least of five times, in seconds.
fn seconds(mut work: impl FnMut()) -> f64 {
    let times = (0..5).map(|_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    });
    times.fold(f64::INFINITY, f64::min)
}

fn compare(path: &Path) {
    let mut pages = 0;
    let ours = seconds(|| pages = File::open(path, &Options::new()).unwrap().pages().len());
    let theirs = seconds(|| {
        let mut command = Command::new("pdftotext");
        let status = command.arg("-layout").arg(path).arg("-").stdout(Stdio::null()).status();
        assert!(status.expect("pdftotext is in the package poppler-utils").success());
    });
    let (each, ratio) = (1000.0 * ours / pages as f64, ours / theirs);
    println!(
        "{pages:>6} pages  {ours:7.3} s  {each:5.2} ms a page  pdftotext {theirs:7.3} s  ratio {ratio:.2}"
    );
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    for pages in [200, 2000] {
        let path = folder.path().join(format!("{pages}.pdf"));
        std::fs::write(&path, statement(pages)).unwrap();
        compare(&path);
    }
    let named = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    named.map(PathBuf::from).for_each(|path| compare(&path));
}
