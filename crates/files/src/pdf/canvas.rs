//! Collects what a page draws: its words, its rules, and the places that may hold more text.

use std::sync::atomic::Ordering;

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, InterpreterWarning, Paint, RenderContent, SoftMask,
    TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Line, PathEl, PathSeg, Rect, Shape};

use super::glyphs::Words;
use super::{fields, render, ticks};
use crate::error::{Error, Result};
use crate::layout::{Rules, Word};
use crate::picture;

/// A raster image, as it lies on the page.
pub struct Placed {
    pub bounds: Rect,
    /// The image's pixels per point of the page.
    pub resolution: f64,
    /// Identifies the image, and is the same wherever that image is drawn.
    pub key: u128,
}

/// All lengths are in points, from the top left of the page as it is shown.
#[derive(Default)]
pub struct Canvas {
    pub page: Rect,
    pub words: Vec<Word>,
    /// Words that are not painted, as in the text layer of a scan.
    pub invisible: Vec<Word>,
    pub rules: Vec<Line>,
    pub images: Vec<Placed>,
    /// Small filled curves, which may be letters that were turned into outlines.
    pub outlines: Vec<Rect>,
    /// Whether a font did not load, so that its text is missing.
    pub has_lost_font: bool,
    /// Whether something is painted with a pattern, which may be a scan.
    pub has_pattern: bool,
}

#[derive(Default)]
struct Collector {
    canvas: Canvas,
    visible: Words,
    invisible: Words,
    shapes: Vec<ticks::Shape>,
    /// The stack of clipping rectangles. Each is already intersected with those before it.
    clips: Vec<Rect>,
    error: Option<Error>,
}

impl Canvas {
    pub fn draw<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Result<Self> {
        let bounds = super::size(page).to_rect();
        let transform = page.initial_transform(true).to_kurbo();
        let (settings, has_lost_font) =
            render::watching(|it| matches!(it, InterpreterWarning::UnsupportedFont));
        let mut collector = Collector::default();
        collector.canvas.page = bounds;
        let mut draw = |render_content| {
            let settings = InterpreterSettings { render_content, ..settings.clone() };
            let mut context = Context::new(transform, bounds, cache, page.xref(), settings);
            collector.clips.clear();
            interpret_page(page, &mut context, &mut collector);
            (std::mem::take(&mut collector.visible), std::mem::take(&mut collector.shapes))
        };
        let (words, shapes) = draw(RenderContent::PAGE);
        let (annotations, _) = draw(RenderContent::ANNOTATIONS);
        if let Some(error) = collector.error {
            return Err(error);
        }
        let rules = Rules::new(&collector.canvas.rules, 0.0);
        let [mut words, annotations, invisible] =
            [words, annotations, collector.invisible].map(|it| it.finish(&rules));
        ticks::add(&mut words, shapes);
        fields::add(&mut words, annotations, page, transform);
        Ok(Self {
            words,
            invisible,
            has_lost_font: has_lost_font.load(Ordering::Relaxed),
            ..collector.canvas
        })
    }
}

impl Collector {
    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(self.canvas.page)
    }

    /// Takes a thin shape as one rule, and a larger one as a rule for each straight side.
    fn add_rules(&mut self, path: &BezPath, bounds: Rect) {
        let middle = bounds.center();
        if bounds.width() < 2.5 && bounds.height() > 4.0 {
            self.canvas.rules.push(Line::new((middle.x, bounds.y0), (middle.x, bounds.y1)));
        } else if bounds.height() < 2.5 && bounds.width() > 4.0 {
            self.canvas.rules.push(Line::new((bounds.x0, middle.y), (bounds.x1, middle.y)));
        } else {
            self.canvas.rules.extend(path.segments().filter_map(|segment| match segment {
                PathSeg::Line(line) if line.length() > 6.0 => Some(line),
                _ => None,
            }));
        }
    }
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let is_clear = matches!(&props.paint, Paint::Color(it) if it.to_rgba().to_rgba8()[3] == 0);
        let clip = self.clip();
        match is_clear || matches!(mode, DrawMode::Invisible) {
            true => self.invisible.add(run, props.transform, clip),
            false => self.visible.add(run, props.transform, clip),
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let path = props.transform * path;
        let bounds = path.control_box();
        let is_filled = matches!(mode, DrawMode::Fill(_));
        let is_white = match &props.paint {
            Paint::Color(color) => color.to_rgba().to_rgba8()[..3].iter().all(|&it| it > 250),
            Paint::Pattern(_) => {
                self.canvas.has_pattern = true;
                false
            }
        };
        let count =
            |kind: fn(&PathEl) -> bool| path.elements().iter().filter(|it| kind(it)).count();
        let curves = count(|it| matches!(it, PathEl::CurveTo(..) | PathEl::QuadTo(..)));
        // A circle or a rounded box has up to eight curves. Most letters have more.
        if is_filled && curves > 8 && bounds.height() > 3.0 {
            let letters = count(|it| matches!(it, PathEl::MoveTo(_)));
            if bounds.height() < 40.0 || letters > 20 {
                self.canvas.outlines.extend(std::iter::repeat_n(bounds, letters));
            }
        } else if !(is_filled && is_white) {
            self.add_rules(&path, bounds);
        }
        self.shapes.extend(ticks::Shape::new(&path, bounds, is_filled && is_white));
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        if let Err(error) = picture::check_pixels(image.width(), image.height()) {
            self.error = Some(error);
        }
        let pixels = Rect::new(0.0, 0.0, f64::from(image.width()), f64::from(image.height()));
        let whole = props.transform.transform_rect_bbox(pixels);
        let bounds = whole.intersect(self.clip());
        if bounds.area() > 0.0 {
            let resolution = (pixels.area() / whole.area()).sqrt();
            self.canvas.images.push(Placed { bounds, resolution, key: image.cache_key() });
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(clip.path.bounding_box().intersect(self.clip()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn pop_transparency_group(&mut self) {}
}

/// A rectangle of the page's own coordinates, as it lies on the page that is shown.
pub fn shown(rect: hayro::hayro_syntax::object::Rect, transform: Affine) -> Rect {
    transform.transform_rect_bbox(Rect::new(rect.x0, rect.y0, rect.x1, rect.y1))
}
