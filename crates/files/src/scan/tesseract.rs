//! Runs the program `tesseract`, and reads the hOCR that it prints.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use hayro::kurbo::{Line, Point, Rect};
use image::GrayImage;
use roxmltree::{Document, Node, ParsingOptions};

use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Word, is_right_to_left};
use crate::options::Options;

const TIME_LIMIT: Duration = Duration::from_secs(300);

pub struct Recognised {
    /// Each word, with Tesseract's confidence in it, out of 100.
    pub words: Vec<(Word, f64)>,
    pub rules: Vec<Line>,
}

#[derive(Clone, Copy)]
pub enum Segmentation {
    /// Rows that run across the whole picture. This finds even a lone digit in a table.
    Rows,
    /// Words wherever they are, which suits lines that do not run level across the picture.
    Scattered,
    /// Tesseract finds the blocks of text, and allows for uneven light.
    Automatic,
}

/// The words in an upright picture, or `None` if Tesseract is not installed.
pub fn words(
    image: &GrayImage,
    segmentation: Segmentation,
    options: &Options,
) -> Result<Option<Vec<(Word, f64)>>> {
    let mut arguments = vec!["-l", &options.ocr_language, "-c", "tessedit_create_hocr=1"];
    arguments.extend(match segmentation {
        Segmentation::Rows => &["--psm", "6"][..],
        Segmentation::Scattered => &["--psm", "11"],
        Segmentation::Automatic => &["--psm", "3", "-c", "thresholding_method=2"],
    });
    let Some(ran) = run(image, &arguments, options)? else { return Ok(None) };
    // With one of two languages missing, Tesseract goes on with the other.
    if ran.errors.contains("Failed loading language") {
        return Err(failure(format!(
            "it lacks the language {:?}: install it, as in `apt install tesseract-ocr-deu`",
            options.ocr_language
        )));
    }
    if !ran.is_success {
        return Err(failure(ran.errors.lines().last().unwrap_or("it gave no reason")));
    }
    let allowing_doctype = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let page = Document::parse_with_options(&ran.output, allowing_doctype).map_err(failure)?;
    let words = page.descendants().filter(|node| node.attribute("class") == Some("ocrx_word"));
    Ok(Some(words.filter_map(word).collect()))
}

/// How many quarter turns clockwise set the picture upright, if Tesseract can tell.
pub fn orientation(image: &GrayImage, options: &Options) -> Result<Option<u32>> {
    let output = run(image, &["--psm", "0"], options)?.map(|ran| ran.output).unwrap_or_default();
    let degrees =
        output.lines().find_map(|line| line.strip_prefix("Rotate: ")?.parse::<u32>().ok());
    Ok(degrees.map(|degrees| degrees / 90))
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Ocr, format!("Tesseract failed: {cause}"))
}

struct Ran {
    output: String,
    errors: String,
    is_success: bool,
}

/// The picture goes through a pipe, so no copy of the document is left on the disk.
fn run(image: &GrayImage, arguments: &[&str], options: &Options) -> Result<Option<Ran>> {
    let spawned = Command::new(&options.tesseract)
        .args(["stdin", "stdout", "--dpi", "300"])
        .args(arguments)
        // Its threads slow it down when several documents are read at once.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = match spawned {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(failure)?,
    };
    let (input, output, errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    std::thread::scope(|scope| {
        // If Tesseract stops reading, its own message says why.
        scope.spawn(|| {
            let mut input = input?;
            writeln!(input, "P5 {} {} 255", image.width(), image.height()).ok()?;
            input.write_all(image).ok()
        });
        let errors = scope.spawn(|| read_text(errors));
        let (done, waiting) = mpsc::channel();
        scope.spawn(move || done.send(read_text(output)));
        let output = waiting.recv_timeout(TIME_LIMIT).inspect_err(|_| drop(child.kill()));
        let is_success = child.wait().map_err(failure)?.success();
        let output = output.map_err(|_| failure("it took over five minutes for one page"))?;
        Ok(Some(Ran { output, errors: errors.join().unwrap_or_default(), is_success }))
    })
}

fn read_text(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The numbers of one property in a title such as `bbox 10 20 90 40; x_wconf 96`.
fn property<const N: usize>(node: Node<'_, '_>, name: &str) -> Option<[f64; N]> {
    let values = node.attribute("title")?.split(';').find_map(|it| it.trim().strip_prefix(name))?;
    let numbers = values.split_whitespace().flat_map(str::parse).filter(|it: &f64| it.is_finite());
    numbers.collect::<Vec<f64>>().try_into().ok()
}

fn word(node: Node<'_, '_>) -> Option<(Word, f64)> {
    let text: String = node.descendants().filter(Node::is_text).flat_map(|it| it.text()).collect();
    let mut text = text.trim().trim_matches(['\u{200e}', '\u{200f}']).to_owned();
    if text.contains(is_right_to_left) {
        text = text.chars().rev().collect();
    }
    let ([left, top, right, bottom], line) = (property(node, "bbox")?, node.parent()?);
    let [line_left, _, _, line_bottom] = property(line, "bbox")?;
    let [slope, offset] = property(line, "baseline").unwrap_or([0.0; 2]);
    let size = property(line, "x_size").map_or(bottom - top, |[it]| it).max(4.0) * 1.08;
    let origin = Point::new(left, line_bottom + offset + slope * (left - line_left));
    let word = Word::new(text, origin, 0.0, right - left, size);
    let [confidence] = property(node, "x_wconf")?;
    (!word.text.is_empty())
        .then_some((Word { bounds: Rect::new(left, top, right, bottom), ..word }, confidence))
}
