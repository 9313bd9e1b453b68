//! Form fields and comments, whose text lies outside a page's own drawing.

use hayro::hayro_syntax::object::{Array, Dict, Name, Object};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Point, Rect};

use super::{canvas, ticks};
use crate::layout::Word;
use crate::text::one_line;

/// An annotation's flags for "hidden" and "not shown on a screen".
const HIDDEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;

enum Value {
    Tick(bool),
    Text(String),
}

pub fn annotations<'a>(page: &Page<'a>) -> impl Iterator<Item = Dict<'a>> + use<'a> {
    let all = page.raw().get::<Array<'a>>(b"Annots").unwrap_or_default();
    let all: Vec<Dict<'a>> = all.filter_iter().collect();
    all.into_iter().filter(|it| it.get::<u32>(b"F").unwrap_or(0) & HIDDEN == 0)
}

fn subtype(annotation: &Dict<'_>) -> Vec<u8> {
    annotation.get::<Name<'_>>(b"Subtype").map_or(Vec::new(), |name| name.to_vec())
}

/// Adds each field's value to the page's words, beside its label, and the words that other
/// annotations drew. A field's stored value is used, since its drawing is often missing or stale.
pub fn add(words: &mut Vec<Word>, mut drawn: Vec<Word>, page: &Page<'_>, transform: Affine) {
    let mut values = Vec::new();
    for annotation in annotations(page) {
        let (Some(value), Some(rect)) = (value(&annotation), annotation.get(b"Rect")) else {
            continue;
        };
        let bounds = canvas::shown(rect, transform);
        if !bounds.is_finite() || bounds.is_zero_area() {
            continue;
        }
        drawn.retain(|word| !bounds.contains(word.bounds.center()));
        match value {
            Value::Tick(is_on) => values.push(ticks::word(is_on, bounds, words)),
            Value::Text(text) => values.extend(typed(&text, bounds, words)),
        }
    }
    words.extend(drawn);
    words.extend(values);
}

/// The texts of the notes that are pinned to a page.
pub fn comments(page: &Page<'_>) -> Vec<String> {
    let is_note =
        |it: &Dict<'_>| matches!(&*subtype(it), b"Text" | b"Highlight" | b"StrikeOut" | b"Caret");
    let notes = annotations(page).filter(is_note).filter_map(|it| text(it.get(b"Contents")?));
    notes.map(|note| one_line(&note)).filter(|note| !note.is_empty()).collect()
}

fn value(annotation: &Dict<'_>) -> Option<Value> {
    match &*subtype(annotation) {
        b"Widget" => {}
        b"FreeText" if !annotation.contains_key(b"AP") => {
            return text(annotation.get(b"Contents")?).map(Value::Text);
        }
        _ => return None,
    }
    // A field's parts inherit its type and its value.
    let lineage = std::iter::successors(Some(annotation.clone()), |it| it.get(b"Parent")).take(32);
    let inherited = |key: &[u8]| lineage.clone().find_map(|field| field.get::<Object<'_>>(key));
    let flags = lineage.clone().find_map(|field| field.get::<u32>(b"Ff")).unwrap_or(0);
    match &*inherited(b"FT")?.into_name()? {
        b"Btn" if flags & PUSH_BUTTON != 0 => Some(Value::Text(String::new())),
        b"Btn" => Some(Value::Tick(is_ticked(annotation, inherited(b"V").and_then(text)))),
        b"Tx" if flags & PASSWORD != 0 => None,
        b"Tx" => text(inherited(b"V")?).filter(|it| !it.trim().is_empty()).map(Value::Text),
        b"Ch" => {
            let chosen = match inherited(b"V")? {
                Object::Array(several) => several.iter().filter_map(text).collect(),
                one => vec![text(one)?],
            };
            let options = inherited(b"Opt").and_then(Object::into_array);
            let shown = chosen.into_iter().map(|it| label(options.as_ref(), &it).unwrap_or(it));
            Some(Value::Text(shown.collect::<Vec<_>>().join(", ")))
        }
        _ => None,
    }
}

/// A button is ticked if the field's value names one of the button's own appearance states. The
/// radio buttons of a group share one value.
fn is_ticked(button: &Dict<'_>, value: Option<String>) -> bool {
    let state = button.get(b"AS").and_then(text);
    let looks = button.get::<Dict<'_>>(b"AP").and_then(|it| it.get::<Dict<'_>>(b"N"));
    let is_on = |state: &String| !state.is_empty() && state != "Off";
    match (value, looks) {
        (Some(value), Some(looks)) if is_on(&value) && looks.contains_key(&value) => true,
        (_, Some(_)) => state.as_ref().is_some_and(is_on),
        (value, None) => state.or(value).as_ref().is_some_and(is_on),
    }
}

/// What a list shows for the choice that it stores as `value`.
fn label(options: Option<&Array<'_>>, value: &str) -> Option<String> {
    options?.filter_iter::<Array<'_>>().find_map(|pair| {
        let mut pair = pair.iter().filter_map(text);
        pair.next().filter(|stored| stored == value).and_then(|_| pair.next())
    })
}

/// Decodes a string, which is in UTF-16, UTF-8 or PDF's own variant of Latin-1.
pub fn text(object: Object<'_>) -> Option<String> {
    const FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
    let bytes = match &object {
        Object::String(string) => string.as_bytes().to_vec(),
        Object::Name(name) => name.to_vec(),
        Object::Stream(stream) => stream.decoded_data().ok()?.into_owned(),
        Object::Number(number) => return Some(number.as_f64().to_string()),
        _ => return None,
    };
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        return Some(encoding_rs::UTF_8.decode(&bytes).0.replace('\0', ""));
    }
    let letter = |&byte: &u8| {
        let special = byte.checked_sub(128).and_then(|at| FROM_128.chars().nth(at.into()));
        special.unwrap_or(byte.into())
    };
    Some(bytes.iter().filter(|&&byte| byte != 0).map(letter).collect())
}

/// The words of a typed value. Its first line stands on the baseline of the field's label.
fn typed(text: &str, bounds: Rect, page: &[Word]) -> Vec<Word> {
    let first_line = Rect { y1: bounds.y1.min(bounds.y0 + 30.0), ..bounds };
    let (baseline, size) = match ticks::nearest(first_line, page) {
        Some(label) => (label.origin.y, label.size),
        None => (first_line.center().y + 3.0, 10.0),
    };
    let lines: Vec<&str> = text.split(['\r', '\n']).filter(|it| !it.trim().is_empty()).collect();
    let pitch = ((bounds.y1 - baseline) / lines.len() as f64).clamp(0.6 * size, 1.2 * size);
    let mut words = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let letter = (bounds.width() / line.chars().count() as f64).min(0.5 * size);
        let mut origin = Point::new(bounds.x0, baseline + index as f64 * pitch);
        for word in line.split_whitespace() {
            let width = letter * word.chars().count() as f64;
            words.push(Word::new(word.into(), origin, 0.0, width, size));
            origin.x += width + 0.6 * letter;
        }
    }
    words
}
