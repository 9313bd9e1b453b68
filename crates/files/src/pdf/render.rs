//! Draws a page, or a part of one, as pixels.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning, TransformExt};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use image::RgbImage;

use crate::error::{Error, Result};

pub fn draw_page(pdf: &Arc<Vec<u8>>, index: usize, longest_side: u32) -> Result<RgbImage> {
    let pdf = super::load(pdf)?;
    let page =
        pdf.pages().get(index).ok_or_else(|| Error::damaged("a PDF", "a page is missing"))?;
    let size = super::size(page);
    draw(page, size.to_rect(), f64::from(longest_side) / size.max_side())
}

/// Draws `region` of the page, with `scale` pixels to a point.
pub fn draw(page: &Page<'_>, region: Rect, scale: f64) -> Result<RgbImage> {
    let [width, height] = [region.width(), region.height()].map(|it| ((it * scale) as u16).max(1));
    let transform = Affine::scale(scale)
        * Affine::translate(-region.origin().to_vec2())
        * page.initial_transform(true).to_kurbo();
    let settings = RenderSettings { force_image_interpolation: true, ..RenderSettings::default() };
    let mut context = RenderContext::new(width, height);
    let (interpreter, has_lost_image) =
        watching(|it| matches!(it, InterpreterWarning::ImageDecodeFailure));
    hayro::render_into(page, &RenderCache::new(), &interpreter, &settings, &mut context, transform);
    // A scan that is not drawn would pass for a blank page.
    if has_lost_image.load(Ordering::Relaxed) {
        return Err(Error::damaged("a PDF", "a picture in it cannot be decoded"));
    }
    context.flush();

    let mut pixmap = Pixmap::new(width, height);
    let on_white =
        RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    context.render_with(&mut pixmap, &mut Resources::default(), on_white);
    let mut image = RgbImage::new(width.into(), height.into());
    for (to, from) in image.chunks_exact_mut(3).zip(pixmap.data()) {
        (to[0], to[1], to[2]) = (from.r, from.g, from.b);
    }
    Ok(image)
}

/// Settings for drawing, and a flag that is set once a warning of the given kind has come.
pub fn watching(is_kind: fn(InterpreterWarning) -> bool) -> (InterpreterSettings, Arc<AtomicBool>) {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = flag.clone();
    let warning_sink = Arc::new(move |warning| {
        raised.fetch_or(is_kind(warning), Ordering::Relaxed);
    });
    (InterpreterSettings { warning_sink, ..InterpreterSettings::default() }, flag)
}
