//! Pictures: decoding an image file within the limits, and drawing a picture on demand.

use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::error::{Error, Result};
use crate::{limits, pdf};

/// The largest image, in bytes, that every provider takes.
const ENCODED_BYTES: usize = 3_500_000;

/// A PNG or JPEG file of at most 3.5 MB.
#[derive(Clone)]
#[non_exhaustive]
pub struct Image {
    /// `image/png` or `image/jpeg`.
    pub media_type: &'static str,
    /// The file's bytes.
    pub bytes: Vec<u8>,
}

/// Where a picture is, so that it is only drawn when someone asks for it.
#[derive(Clone)]
pub(crate) enum Picture {
    PdfPage {
        pdf: Arc<Vec<u8>>,
        index: usize,
    },
    /// A page of an image file. `directory` is the page's offset in a TIFF file that has several.
    Frame {
        file: Arc<Vec<u8>>,
        directory: Option<u64>,
    },
}

impl Picture {
    pub fn image(&self, longest_side: u32) -> Result<Image> {
        let longest_side = longest_side.clamp(1, 10_000);
        limits::guarded(|| match self {
            Self::PdfPage { pdf, index } => encode(&pdf::draw_page(pdf, *index, longest_side)?),
            Self::Frame { file, directory } => match unchanged(file, longest_side) {
                Some(image) => Ok(image),
                None => encode(&on_white(shrink(decode(file, *directory)?, longest_side))),
            },
        })
    }
}

/// The pages of an image file, as the `directory` of each. Only a TIFF file has more than one.
pub(crate) fn frames(file: &[u8]) -> Result<Vec<Option<u64>>> {
    limits::check_bytes(file.len(), limits::IMAGE_BYTES, "the image")?;
    let mut frames = vec![None];
    let Ok(mut tiff) = tiff::decoder::Decoder::new(Cursor::new(file)) else {
        return Ok(frames);
    };
    while tiff.more_images() {
        limits::check(frames.len() + 1, limits::PAGES, "pages")?;
        tiff.next_image().map_err(|error| Error::damaged("a TIFF image", error))?;
        frames.push(tiff.ifd_pointer().map(|pointer| pointer.0));
    }
    Ok(frames)
}

/// One page of an image file, turned upright if the camera said how it was held.
pub(crate) fn decode(file: &[u8], directory: Option<u64>) -> Result<DynamicImage> {
    if let Some(directory) = directory {
        return decode(&starting_at(file, directory), None);
    }
    let mut decoder = decoder(file)?;
    let (width, height) = decoder.dimensions();
    check_pixels(width, height)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub(crate) fn dimensions(file: &[u8]) -> Option<(u32, u32)> {
    decoder(file).ok().map(|decoder| decoder.dimensions())
}

pub(crate) fn check_pixels(width: u32, height: u32) -> Result<()> {
    let millions = (u64::from(width) * u64::from(height)).div_ceil(1_000_000) as usize;
    limits::check(millions, (limits::IMAGE_PIXELS / 1_000_000) as usize, "megapixels in a picture")
}

fn decoder(file: &[u8]) -> Result<impl ImageDecoder> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    reader.into_decoder().map_err(explain)
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => Error::too_large("the image needs over 512 MB to be decoded"),
        ImageError::Unsupported(cause) => {
            Error::unsupported(format!("it is a kind of image that is not read: {cause}"))
        }
        other => Error::damaged("an image", other),
    }
}

/// A copy of a TIFF file whose header points at another page, since `image` reads only the first.
fn starting_at(tiff: &[u8], directory: u64) -> Vec<u8> {
    let mut copy = tiff.to_vec();
    let is_big_tiff = tiff[2..4].contains(&43);
    let field = if is_big_tiff { &mut copy[8..16] } else { &mut copy[4..8] };
    let length = field.len();
    field.copy_from_slice(&directory.to_le_bytes()[..length]);
    if tiff.starts_with(b"MM") {
        field.reverse();
    }
    copy
}

/// The file itself, if it is a small, upright PNG or JPEG.
fn unchanged(file: &[u8], longest_side: u32) -> Option<Image> {
    let format = image::guess_format(file).ok()?;
    let mut decoder = decoder(file).ok()?;
    let (width, height) = decoder.dimensions();
    let fits = matches!(format, ImageFormat::Png | ImageFormat::Jpeg)
        && file.len() <= ENCODED_BYTES
        && width.max(height) <= longest_side
        && decoder.orientation().ok()? == Orientation::NoTransforms;
    fits.then(|| Image { media_type: format.to_mime_type(), bytes: file.to_vec() })
}

pub(crate) fn shrink(image: DynamicImage, longest_side: u32) -> DynamicImage {
    match image.width().max(image.height()) > longest_side {
        true => image.thumbnail(longest_side, longest_side),
        false => image,
    }
}

/// Without a background, black text on a transparent image would come out all black.
pub(crate) fn on_white(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    })
}

fn encode(pixels: &RgbImage) -> Result<Image> {
    for quality in [85, 60, 30] {
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(pixels).map_err(explain)?;
        if bytes.len() <= ENCODED_BYTES {
            return Ok(Image { media_type: "image/jpeg", bytes });
        }
    }
    Err(Error::too_large("a picture of that size is over 3.5 MB"))
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("media_type", &self.media_type).finish_non_exhaustive()
    }
}
