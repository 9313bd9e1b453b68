//! Draws a page, or a part of one, as pixels.

use std::sync::Arc;

use hayro::hayro_interpret::{InterpreterSettings, TransformExt};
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
    Ok(draw(page, size.to_rect(), f64::from(longest_side) / size.max_side()))
}

/// Draws `region` of the page, with `scale` pixels to a point.
pub fn draw(page: &Page<'_>, region: Rect, scale: f64) -> RgbImage {
    let [width, height] = [region.width(), region.height()].map(|it| ((it * scale) as u16).max(1));
    let transform = Affine::scale(scale)
        * Affine::translate(-region.origin().to_vec2())
        * page.initial_transform(true).to_kurbo();
    let settings = RenderSettings { force_image_interpolation: true, ..RenderSettings::default() };
    let mut context = RenderContext::new(width, height);
    let (cache, interpreter) = (RenderCache::new(), InterpreterSettings::default());
    hayro::render_into(page, &cache, &interpreter, &settings, &mut context, transform);
    context.flush();

    let mut pixmap = Pixmap::new(width, height);
    let on_white =
        RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    context.render_with(&mut pixmap, &mut Resources::default(), on_white);
    let mut image = RgbImage::new(width.into(), height.into());
    for (to, from) in image.chunks_exact_mut(3).zip(pixmap.data()) {
        (to[0], to[1], to[2]) = (from.r, from.g, from.b);
    }
    image
}
