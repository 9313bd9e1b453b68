//! Prepares a picture for Tesseract, which misreads tilted rows, small letters and ruled cells.

use std::f64::consts::FRAC_PI_2;

use hayro::kurbo::{Affine, Line, Rect, Vec2};
use image::GrayImage;

/// The shade of the paper, and the shade below which a pixel is ink.
pub fn shades(image: &GrayImage) -> (u8, u8) {
    let mut sample: Vec<u8> = image.iter().step_by(37).copied().collect();
    let at = sample.len() * 3 / 4;
    let paper = *sample.select_nth_unstable(at).1;
    (paper, (u32::from(paper) * 2 / 3) as u8)
}

/// Whether no more than a few specks differ from the paper.
pub fn is_blank(image: &GrayImage) -> bool {
    let (paper, _) = shades(image);
    image.iter().filter(|shade| shade.abs_diff(paper) > 40).nth(30).is_none()
}

/// Whether most of the picture is of one light shade, as a sheet of paper is and a photo is not.
pub fn is_paper(image: &GrayImage) -> bool {
    let ((paper, _), sample) = (shades(image), image.iter().step_by(37));
    paper > 120
        && sample.clone().filter(|shade| shade.abs_diff(paper) < 50).count() * 3 > sample.len() * 2
}

/// Turns the picture clockwise, straightens it, and enlarges it if it is small. Also returns the
/// transform from its pixels back to those of `image`.
pub fn upright(image: &GrayImage, quarter_turns: u32) -> (GrayImage, Affine) {
    let bounds = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
    let turn = f64::from(quarter_turns) * FRAC_PI_2;
    let scale = if bounds.size().max_side() < 1300.0 { 2.0 } else { 1.0 };
    let angle = turn - tilt(image, turn);
    if angle == 0.0 && scale == 1.0 {
        return (image.clone(), Affine::IDENTITY);
    }
    let forwards = Affine::scale(scale) * Affine::rotate(angle);
    let target = forwards.transform_rect_bbox(bounds);
    let back = forwards.inverse() * Affine::translate(target.origin().to_vec2());
    (resample(image, back, target.width() as usize, target.height() as usize), back)
}

/// The tilt of the rows, up to 10 degrees, once the picture is turned by `turn`. It is the angle
/// along which the lower edges of the ink fall into the fewest rows.
fn tilt(image: &GrayImage, turn: f64) -> f64 {
    let (width, (_, ink)) = (image.width() as usize, shades(image));
    let pixels = image.as_raw();
    let step = if turn.sin().abs() > 0.5 { 1 } else { width };
    let edges = (0..pixels.len().saturating_sub(step)).step_by(3);
    let edges: Vec<usize> =
        edges.filter(|&at| pixels[at] < ink && pixels[at + step] >= ink).collect();
    let sample = edges.iter().step_by(edges.len() / 20_000 + 1);
    let points: Vec<Vec2> =
        sample.map(|at| Vec2::new((at % width) as f64, (at / width) as f64)).collect();

    let reach = f64::from(image.width() + image.height());
    let sharpness = |degrees: f64| {
        let down = Vec2::from_angle(FRAC_PI_2 - turn + degrees.to_radians());
        let mut rows = vec![0u64; reach as usize + 1];
        points.iter().for_each(|point| rows[((point.dot(down) + reach) / 2.0) as usize] += 1);
        rows.iter().map(|count| count * count).sum::<u64>()
    };
    let best = |around: f64, step: f64, steps: i32| {
        let angles = (-steps..=steps).map(|at| around + f64::from(at) * step);
        angles.max_by_key(|&degrees| sharpness(degrees)).unwrap_or(0.0)
    };
    let degrees = best(best(0.0, 0.25, 40), 0.03, 8);
    let is_tilted =
        degrees.abs() > 0.05 && sharpness(degrees) as f64 > 1.05 * sharpness(0.0) as f64;
    if is_tilted { degrees.to_radians() } else { 0.0 }
}

/// A picture whose every pixel is interpolated from where `back` puts it in `image`.
fn resample(image: &GrayImage, back: Affine, width: usize, height: usize) -> GrayImage {
    let (pixels, stride, (paper, _)) =
        (image.as_raw().as_slice(), image.width() as usize, shades(image));
    let (right, bottom) = (f64::from(image.width()) - 1.0, f64::from(image.height()) - 1.0);
    let [a, b, c, d, e, f] = back.as_coeffs();
    let mut target =
        GrayImage::from_pixel(width.max(1) as u32, height.max(1) as u32, [paper].into());
    for (row, line) in target.chunks_exact_mut(width.max(1)).enumerate() {
        let (mut x, mut y) = (c * row as f64 + e, d * row as f64 + f);
        for pixel in line {
            if x >= 0.0 && y >= 0.0 && x < right && y < bottom {
                let at = y as usize * stride + x as usize;
                let (across, down) = (x - x as usize as f64, y - y as usize as f64);
                let upper = pixels[at] as f64 * (1.0 - across) + pixels[at + 1] as f64 * across;
                let lower = pixels[at + stride] as f64 * (1.0 - across)
                    + pixels[at + stride + 1] as f64 * across;
                *pixel = (upper * (1.0 - down) + lower * down + 0.5) as u8;
            }
            (x, y) = (x + a, y + b);
        }
    }
    target
}

/// Erases the rules of tables and gives their places. It also inverts dark bands, since Tesseract
/// drops a row of headings that is white on dark.
pub fn erase_rules(image: &mut GrayImage) -> Vec<Line> {
    let (width, height, (paper, ink)) =
        (image.width() as usize, image.height() as usize, shades(image));
    let long = width.max(height);
    let (thickest, pixels) = (3 + long / 400, &mut **image);
    let mut rules = Vec::new();

    for y in 0..height {
        for run in dark_runs(pixels[y * width..][..width].iter(), ink, (long / 12).max(200)) {
            let row = |y: usize| y * width + run.start..y * width + run.end;
            let is_dark =
                |y: &usize| pixels[row(*y)].iter().filter(|&&it| it < ink).count() * 2 > run.len();
            let rows = (y..height).take(long / 12).take_while(is_dark).count();
            if rows > 3 * thickest && rows < long / 12 {
                let band = pixels[row(y + 2)][run.len() / 2];
                for at in (y..y + rows).flat_map(row) {
                    let light = u32::from(pixels[at].saturating_sub(band)) * 255
                        / u32::from(255 - band).max(1);
                    pixels[at] = paper.saturating_sub(light as u8);
                }
                rules.extend(
                    [y, y + rows].map(|y| {
                        Line::new((run.start as f64, y as f64), (run.end as f64, y as f64))
                    }),
                );
            }
        }
    }

    // Rules are found in both directions before any is erased, since they cross.
    let mut erased = Vec::new();
    for (count, length, along, across, least) in
        [(height, width, 1, width, long / 20), (width, height, width, 1, long / 40)]
    {
        for line in 0..count {
            let shades = pixels[line * across..].iter().step_by(along).take(length);
            for run in dark_runs(shades, ink, least.max(80)) {
                let is_clear = |line: usize| {
                    let dark = run.clone().filter(|at| pixels[line * across + at * along] < ink);
                    dark.count() * 4 < run.len() * 3
                };
                if is_clear(line.saturating_sub(thickest))
                    && is_clear((line + thickest).min(count - 1))
                {
                    let point = |at: usize| {
                        if along == 1 { (at as f64, line as f64) } else { (line as f64, at as f64) }
                    };
                    rules.push(Line::new(point(run.start), point(run.end)));
                    let lines = line.saturating_sub(1)..(line + 2).min(count);
                    erased.extend(lines.map(|line| (line * across, along, run.clone())));
                }
            }
        }
    }
    for (start, along, run) in erased {
        run.for_each(|at| pixels[start + at * along] = paper);
    }
    rules
}

/// The runs of ink that are at least `least` pixels long.
fn dark_runs<'a>(
    shades: impl Iterator<Item = &'a u8>,
    ink: u8,
    least: usize,
) -> Vec<std::ops::Range<usize>> {
    let (mut runs, mut start, mut at) = (Vec::new(), 0, 0);
    for shade in shades.chain(&[u8::MAX]) {
        if *shade >= ink {
            if at - start >= least {
                runs.push(start..at);
            }
            start = at + 1;
        }
        at += 1;
    }
    runs
}
