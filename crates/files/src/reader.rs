//! Hands a file to the reader of its format, and gathers the pages that come back.

use hayro::kurbo::{Affine, Rect, Size};

use crate::error::{Error, ErrorKind, Result};
use crate::file::{File, Page};
use crate::format::{self, Format};
use crate::options::{Method, Options};
use crate::picture::Picture;
use crate::text::{Text, one_line};
use crate::{flow, limits, mail, pdf, plain, scan};

const FORM_FEED: &str = "\u{c}";

/// Builds one [`File`]. Its attachments are read into the same one.
pub struct Reader<'a> {
    pub options: &'a Options,
    /// How many attachments the current file lies within.
    depth: usize,
    /// The size of the file, and of the attachments that were read so far.
    bytes_read: usize,
    file: File,
    /// The page that is being written.
    page: Page,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, depth: 0, bytes_read: 0, file: File::default(), page: empty_page(0) }
    }

    pub fn read(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.bytes_read += bytes.len();
        limits::check_bytes(
            self.bytes_read,
            limits::INFLATED_BYTES,
            "its content, once inflated,",
        )?;
        match format::detect(name, &bytes)? {
            Format::Pdf => pdf::read(self, bytes),
            Format::Image => scan::read(self, bytes),
            Format::Mail => mail::read_mime(self, &bytes),
            Format::Outlook => mail::read_outlook(self, &bytes),
            Format::Office(format) => flow::write(self, flow::office::read(&bytes, format)?),
            Format::OpenDocument => flow::write(self, flow::open_document::read(&bytes)?),
            Format::Html => {
                let html = flow::html::decode(&bytes, self.options)?;
                flow::write(self, flow::html::read(&html)?)
            }
            Format::Text => self.write_plain(&plain::decode(&bytes, self.options)?),
        }
    }

    /// Writes an attachment with `read`, from a new page. If it cannot be read, the whole file fails,
    /// since the values may be in it. With [`Method::Text`], a line says that it was left out.
    pub fn write_attachment(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let nesting = "levels of attachments within attachments";
        limits::check(self.depth + 1, limits::ATTACHMENT_DEPTH, nesting)?;
        if !self.is_page_empty() {
            self.write("", &"\n".to_owned().into())?;
            self.end_page()?;
        }
        self.write("", &format!("Attachment: {}", one_line(name)).into())?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        let Err(error) = result.map_err(|it| it.within(format_args!("attachment {name:?}"))) else {
            return Ok(());
        };
        match error.kind() {
            ErrorKind::Unsupported | ErrorKind::Damaged
                if self.options.method == Some(Method::Text) =>
            {
                self.write_plain("[It could not be read]")
            }
            kind @ (ErrorKind::Unsupported | ErrorKind::Damaged) if self.depth == 0 => {
                let advice =
                    "To read the file without it, use `--read text` (`Method::Text` in Rust)";
                Err(Error::new(kind, format!("{error}. {advice}")))
            }
            _ => Err(error),
        }
    }

    /// The length of the text so far.
    pub fn length(&self) -> usize {
        self.file.text.string.len()
    }

    /// Adds text as it is. Each form feed in it ends a page.
    pub fn write_plain(&mut self, text: &str) -> Result<()> {
        for (index, page) in text.split(FORM_FEED).enumerate() {
            if index > 0 {
                self.end_page()?;
            }
            self.write("\n\n", &page.to_owned().into())?;
        }
        Ok(())
    }

    /// Adds text to the page, after `separator` if the page has some already.
    pub fn write(&mut self, separator: &str, text: &Text) -> Result<()> {
        let separator = if self.page.span.is_empty() { "" } else { separator };
        self.file.text.append(separator, text);
        self.page.span.end = self.file.text.string.len();
        limits::check_bytes(self.page.span.end, limits::TEXT_BYTES, "its text")
    }

    /// Records how a part of the page was read. The page reports the least reliable method that was
    /// used on it.
    pub fn record_method(&mut self, method: Method, picture: Option<Picture>) {
        self.page.method = self.page.method.max(method);
        self.page.pictures.extend(picture);
    }

    /// Ends the page with `text`, whose boxes lie on `view`, which has the given size.
    pub fn write_page(&mut self, mut text: Text, view: Picture, size: Size) -> Result<()> {
        let to_fractions = Affine::scale_non_uniform(1.0 / size.width, 1.0 / size.height);
        for (_, bounds) in &mut text.words {
            *bounds =
                to_fractions.transform_rect_bbox(*bounds).intersect(Rect::new(0., 0., 1., 1.));
        }
        if !text.is_empty() {
            text.push("\n");
        }
        self.write("\n\n", &text)?;
        self.page.view = Some(view);
        self.end_page()
    }

    pub fn end_page(&mut self) -> Result<()> {
        limits::check(self.file.pages.len() + 1, limits::PAGES, "pages")?;
        self.file.text.push(FORM_FEED);
        let next = empty_page(self.file.text.string.len());
        self.file.pages.push(std::mem::replace(&mut self.page, next));
        Ok(())
    }

    pub fn finish(mut self) -> File {
        if !self.is_page_empty() || self.file.pages.is_empty() {
            self.file.pages.push(self.page);
        }
        self.file
    }

    fn is_page_empty(&self) -> bool {
        self.page.span.is_empty() && self.page.pictures.is_empty()
    }
}

fn empty_page(start: usize) -> Page {
    Page { span: start..start, method: Method::Text, view: None, pictures: Vec::new() }
}
