//! Counts the steps that drawing a PDF would take, without drawing it.
//!
//! A form can draw another form many times, and so can that one, so a few kilobytes can ask for
//! billions of steps. The same goes for patterns, masks and fonts whose letters are drawings.

use std::collections::HashMap;

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::content::UntypedIter;
use hayro::hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro::hayro_syntax::page::{Page, Resources};

use super::inflation;
use crate::error::Result;
use crate::limits::{self, DRAWING_DEPTH, PAGE_STEPS, PDF_STEPS};

/// How many steps a letter or a rectangle counts as, since they take more memory than other steps.
const HEAVY_STEP: usize = 4;

pub fn check(pdf: &Pdf) -> Result<()> {
    let (mut counter, mut total) = (Counter::default(), 0);
    for page in pdf.pages().iter() {
        total += counter.page(page)?;
        limits::check(total, PDF_STEPS, "drawing steps")?;
    }
    Ok(())
}

#[derive(Default)]
struct Counter {
    /// The steps of each stream that has resources of its own, and so always costs the same.
    known: HashMap<ObjectIdentifier, usize>,
    depth: usize,
}

fn add(steps: &mut usize, more: usize) -> Result<()> {
    *steps = steps.saturating_add(more);
    limits::check(*steps, PAGE_STEPS, "drawing steps on a page")
}

/// The streams that an object is, or that it holds directly.
fn streams<'a>(object: Option<Object<'a>>) -> Vec<Stream<'a>> {
    match object {
        Some(Object::Stream(stream)) => vec![stream],
        Some(Object::Array(array)) => array.filter_iter().collect(),
        Some(Object::Dict(dict)) => dict.keys().filter_map(|key| dict.get(key)).collect(),
        _ => Vec::new(),
    }
}

impl Counter {
    fn page(&mut self, page: &Page<'_>) -> Result<usize> {
        let mut steps = 0;
        for stream in streams(page.raw().get(b"Contents")) {
            add(&mut steps, self.content(&stream, page.resources())?)?;
        }
        for annotation in
            page.raw().get::<Array<'_>>(b"Annots").iter().flat_map(Array::filter_iter::<Dict<'_>>)
        {
            let looks = annotation.get::<Dict<'_>>(b"AP").and_then(|it| it.get(b"N"));
            for stream in streams(looks) {
                add(&mut steps, self.nested(&stream, page.resources())?)?;
            }
        }
        Ok(steps)
    }

    fn nested<'a>(&mut self, stream: &Stream<'a>, outer: &Resources<'a>) -> Result<usize> {
        if stream.dict().get::<Name<'_>>(b"Subtype").is_some_and(|it| &*it == b"Image") {
            return Ok(1);
        }
        if let Some(steps) = self.known.get(&stream.obj_id()) {
            return Ok(*steps);
        }
        self.depth += 1;
        limits::check(self.depth, DRAWING_DEPTH, "levels of drawings within drawings")?;
        let own = stream.dict().get::<Dict<'_>>(b"Resources").map(Resources::new);
        let steps = self.content(stream, own.as_ref().unwrap_or(outer))?;
        self.depth -= 1;
        if own.is_some() {
            self.known.insert(stream.obj_id(), steps);
        }
        Ok(steps)
    }

    fn content<'a>(&mut self, stream: &Stream<'a>, resources: &Resources<'a>) -> Result<usize> {
        let data = stream.decoded_data().unwrap_or_default();
        let mut steps = 1;
        add(&mut steps, data.len() / 32)?;
        // What a letter of each font draws, beyond its own outline.
        let (mut fonts, mut letter) = (HashMap::new(), 0);
        let mut instructions = UntypedIter::new(&data);
        while let Some(instruction) = instructions.next() {
            let name = instruction.operands().find_map(|operand| match operand {
                Object::Name(name) => Some(name),
                _ => None,
            });
            let drawn = match (&**instruction.operator, name) {
                (b"Do", Some(name)) => resources.get_x_object(name),
                (b"scn" | b"SCN", Some(name)) => resources.patterns.get(name),
                (b"gs", Some(name)) => resources
                    .get_ext_g_state(name)
                    .and_then(|state| state.get::<Dict<'_>>(b"SMask")?.get(b"G")),
                (b"Tf", Some(name)) => {
                    if !fonts.contains_key(&**name) {
                        fonts.insert(
                            name.to_vec(),
                            self.letter(resources.get_font(name), resources)?,
                        );
                    }
                    letter = fonts[&**name];
                    None
                }
                _ => None,
            };
            if let Some(stream) = drawn {
                add(&mut steps, self.nested(&stream, resources)?)?;
            }
            for operand in instruction.operands() {
                let letters = match operand {
                    Object::String(string) => string.as_bytes().len(),
                    Object::Array(array) => array.data().len() / 2,
                    Object::Stream(image) => inflation::check_stream(image).map(|()| 0)?,
                    _ => 0,
                };
                add(&mut steps, letters.saturating_mul(HEAVY_STEP + letter))?;
            }
            add(&mut steps, if &**instruction.operator == b"re" { HEAVY_STEP } else { 1 })?;
        }
        Ok(steps)
    }

    /// The steps of the costliest letter in a font whose letters draw forms or other letters.
    fn letter<'a>(&mut self, font: Option<Dict<'a>>, outer: &Resources<'a>) -> Result<usize> {
        let Some(font) = font else { return Ok(0) };
        let own = font.get::<Dict<'_>>(b"Resources").map(Resources::new);
        let id = font.obj_id().filter(|_| font.contains_key(b"CharProcs"));
        if let Some(steps) = id.and_then(|id| self.known.get(&id)) {
            return Ok(*steps);
        }
        let mut most = 0;
        for letter in streams(font.get(b"CharProcs")) {
            let steps = self.nested(&letter, own.as_ref().unwrap_or(outer))?;
            // A plain outline has fewer steps than bytes. Only steps beyond that come from nested
            // drawings, which can multiply.
            most =
                most.max(steps.saturating_sub(letter.decoded_data().map_or(0, |it| it.len()) + 1));
        }
        self.known.extend(id.map(|id| (id, most)));
        Ok(most)
    }
}
