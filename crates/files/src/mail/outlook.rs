//! Outlook's `.msg` files: a compound file with a stream for each property (MS-OXMSG).

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::error::{Error, Result};
use crate::limits;
use crate::reader::Reader;

const FORMAT: &str = "an Outlook mail";

// The numbers of the properties, from MS-OXPROPS.
const SUBJECT: u16 = 0x0037;
const SUBMIT_TIME: u16 = 0x0039;
const RECIPIENT_TYPE: u16 = 0x0c15;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESS: [u16; 2] = [0x5d01, 0x0c1f];
const BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESS: [u16; 2] = [0x39fe, 0x3003];
const ATTACHED_DATA: u16 = 0x3701;
const FILE_NAME: [u16; 3] = [0x3707, 0x3704, DISPLAY_NAME];
const CONTENT_ID: u16 = 0x3712;
const INTERNET_CODE_PAGE: u16 = 0x3fde;
const CODE_PAGE: u16 = 0x3ffd;

pub fn read(reader: &mut Reader<'_>, bytes: &[u8]) -> Result<()> {
    let file = CompoundFile::open(Cursor::new(bytes)).map_err(|it| Error::damaged(FORMAT, it))?;
    Store { file, encoding: WINDOWS_1252, bytes_read: 0 }.write(reader, "")
}

struct Store<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    /// The encoding of the strings that are not in UTF-16.
    encoding: &'static Encoding,
    bytes_read: usize,
}

impl Store<'_> {
    fn stream(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let Ok(stream) = self.file.open_stream(path) else { return Ok(None) };
        let mut bytes = Vec::new();
        stream
            .take(limits::FILE_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|it| Error::damaged(FORMAT, it))?;
        self.bytes_read += bytes.len();
        limits::check_bytes(self.bytes_read, limits::INFLATED_BYTES, "its content")?;
        Ok(Some(bytes))
    }

    fn property(&mut self, folder: &str, id: u16, kind: &str) -> Result<Option<Vec<u8>>> {
        self.stream(&format!("{folder}/__substg1.0_{id:04X}{kind}"))
    }

    /// The first of the properties that has a text, or else an empty one.
    fn string(&mut self, folder: &str, ids: &[u16]) -> Result<String> {
        for &id in ids {
            for (kind, encoding) in [("001F", UTF_16LE), ("001E", self.encoding)] {
                if let Some(bytes) = self.property(folder, id, kind)?.filter(|it| it.len() > 1) {
                    return Ok(encoding.decode(&bytes).0.replace('\0', ""));
                }
            }
        }
        Ok(String::new())
    }

    /// A property of fixed size. These share a stream, in entries of 16 bytes after a header.
    fn number(&mut self, folder: &str, id: u16) -> Result<Option<u64>> {
        let table = self.stream(&format!("{folder}/__properties_version1.0"))?.unwrap_or_default();
        let entry =
            table.rchunks_exact(16).find(|entry| entry[2..4] == id.to_le_bytes() && entry[0] != 0);
        Ok(entry.and_then(|entry| entry[8..].try_into().ok()).map(u64::from_le_bytes))
    }

    fn code_page(&mut self, folder: &str, id: u16) -> Result<Option<&'static Encoding>> {
        Ok(self.number(folder, id)?.and_then(|number| codepage::to_encoding(number as u16)))
    }

    fn folders(&self, parent: &str, prefix: &str) -> Vec<String> {
        let entries = self.file.read_storage(format!("{parent}/")).into_iter().flatten();
        let entries =
            entries.filter(|entry| entry.is_storage() && entry.name().starts_with(prefix));
        entries.map(|entry| format!("{parent}/{}", entry.name())).collect()
    }

    fn person(&mut self, folder: &str, name: u16, address: &[u16]) -> Result<String> {
        let (name, address) = (self.string(folder, &[name])?, self.string(folder, address)?);
        Ok(match address.contains('@') {
            true if name.is_empty() || name == address => address,
            true => format!("{name} <{address}>"),
            false => name,
        })
    }

    fn write(&mut self, reader: &mut Reader<'_>, mail: &str) -> Result<()> {
        let internet = self.code_page(mail, INTERNET_CODE_PAGE)?;
        let stated =
            self.code_page(mail, CODE_PAGE)?.or(internet.filter(|it| *it != encoding_rs::UTF_8));
        self.encoding = stated.or(reader.options.encoding).unwrap_or(WINDOWS_1252);
        self.write_headers(reader, mail)?;

        let html = match self.property(mail, HTML_BODY, "0102")? {
            Some(bytes) => internet.unwrap_or(self.encoding).decode(&bytes).0.into_owned(),
            None => self.string(mail, &[HTML_BODY])?,
        };
        let text = self.string(mail, &[BODY])?;
        if !html.is_empty() {
            super::write_html(reader, &html)?;
        } else if text.is_empty()
            && self.property(mail, RTF_BODY, "0102")?.is_some_and(|it| it.len() > 400)
        {
            return Err(Error::unsupported(
                "its body is only in RTF, which is not read: save it as .eml",
            ));
        } else {
            super::write_text(reader, &text)?;
        }

        let mut attachments = Vec::new();
        for folder in self.folders(mail, "__attach_version1.0_") {
            let (name, id) =
                (self.string(&folder, &FILE_NAME)?, self.string(&folder, &[CONTENT_ID])?);
            match self.property(&folder, ATTACHED_DATA, "0102")? {
                Some(bytes) if super::is_decoration(&bytes, Some(&id)) => {
                    crate::scan::read_embedded(reader, bytes)?
                }
                bytes => attachments.push((folder, name, bytes)),
            }
        }
        for (folder, name, bytes) in attachments {
            let enclosed = format!("{folder}/__substg1.0_{ATTACHED_DATA:04X}000D");
            reader.write_attachment(&name, |reader| match bytes {
                Some(bytes) => reader.read(&name, bytes),
                None if self.file.is_stream(format!("{enclosed}/__properties_version1.0")) => {
                    self.write(reader, &enclosed)
                }
                None => {
                    Err(Error::unsupported("it is a link or an embedded object, which is not read"))
                }
            })?;
        }
        Ok(())
    }

    fn write_headers(&mut self, reader: &mut Reader<'_>, mail: &str) -> Result<()> {
        let mut recipients = [Vec::new(), Vec::new(), Vec::new()];
        for folder in self.folders(mail, "__recip_version1.0_") {
            let kind = self.number(&folder, RECIPIENT_TYPE)?.map_or(1, |kind| kind & 3).max(1);
            recipients[kind as usize - 1].push(self.person(&folder, DISPLAY_NAME, &ADDRESS)?);
        }
        let [to, cc, bcc] = recipients.map(|people| people.join(", "));
        // Windows counts tenths of microseconds from 1601.
        let seconds =
            self.number(mail, SUBMIT_TIME)?.map(|it| (it / 10_000_000) as i64 - 11_644_473_600);
        let date = seconds
            .filter(|&it| it > 0)
            .map(|it| mail_parser::DateTime::from_timestamp(it).to_rfc822());
        let headers = [
            ("From", self.person(mail, SENDER_NAME, &SENDER_ADDRESS)?),
            ("To", to),
            ("Cc", cc),
            ("Bcc", bcc),
            ("Date", date.unwrap_or_default()),
            ("Subject", self.string(mail, &[SUBJECT])?),
        ];
        super::write_headers(reader, &headers)
    }
}
