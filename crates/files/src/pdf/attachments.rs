//! The files that are attached inside a PDF. They follow its pages, as a mail's attachments do.

use std::collections::HashSet;

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{Array, Dict, Name, Stream};

use super::fields;
use crate::error::{Error, Result};
use crate::limits;
use crate::reader::Reader;

pub fn read(reader: &mut Reader<'_>, pdf: &Pdf) -> Result<()> {
    let mut seen = HashSet::new();
    for file in listed(pdf)? {
        let name = [&b"UF"[..], b"F"].iter().find_map(|key| fields::text(file.get(key)?));
        let name = name.unwrap_or("(no name)".into());
        let role = file.get::<Name<'_>>(b"AFRelationship").map_or(Vec::new(), |it| it.to_vec());
        // Without the key `EF`, the entry is only a link to a file that is somewhere else.
        let Some(streams) = file.get::<Dict<'_>>(b"EF") else { continue };
        let key = if streams.contains_key(b"F") { &b"F"[..] } else { b"UF" };
        // A signature of the file's origin, and the settings that it was printed with.
        let is_metadata = role == b"C2PA_Manifest" || name.ends_with(".joboptions");
        if is_metadata || streams.get_ref(key).is_some_and(|it| !seen.insert(it)) {
            continue;
        }
        reader.write_attachment(&name, |reader| {
            // Reading an electronic invoice's XML as well as its pages would give each item twice.
            if matches!(&*role, b"Alternative" | b"Source") {
                return reader.write_plain("[Another form of this document, which is not read]");
            }
            let bytes = streams.get::<Stream<'_>>(key).and_then(|it| it.decoded_data().ok());
            let bytes = bytes.ok_or_else(|| Error::damaged("a whole file", "its data is lost"))?;
            reader.read(&name, bytes.into_owned())
        })?;
    }
    Ok(())
}

/// The entries for the files in the document's own list, and then for those pinned to its pages.
fn listed(pdf: &Pdf) -> Result<Vec<Dict<'_>>> {
    let names = super::catalog(pdf).get::<Dict<'_>>(b"Names");
    let mut nodes = Vec::from_iter(names.and_then(|it| it.get::<Dict<'_>>(b"EmbeddedFiles")));
    let (mut files, mut next) = (Vec::new(), 0);
    while let Some(node) = nodes.get(next).cloned() {
        let [entries, kids] = [&b"Names"[..], b"Kids"].map(|key| node.get::<Array<'_>>(key));
        files.extend(entries.unwrap_or_default().filter_iter::<Dict<'_>>());
        nodes.extend(kids.unwrap_or_default().filter_iter::<Dict<'_>>());
        limits::check(files.len().max(nodes.len()), limits::PAGES, "attachments")?;
        next += 1;
    }
    let annotations = pdf.pages().iter().flat_map(fields::annotations);
    files.extend(annotations.filter_map(|it| it.get::<Dict<'_>>(b"FS")));
    Ok(files)
}
