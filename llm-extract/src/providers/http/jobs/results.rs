//! Downloads a job's results, and makes sure that they are all there.
//!
//! A request with no result is sent again in a later job. So a download that is empty, cut short
//! or a proxy's error page would have the whole job paid for twice.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use reqwest::Url;
use serde_json::Value;

use super::lines::id_of;
use super::service::Service;
use crate::owner_only;
use crate::protocol::ModelError;
use crate::providers::file_error;

impl Service {
    /// Writes the files at `urls` to `path`, one after another. `reported` is the number of results
    /// that the job says they hold.
    pub async fn download(
        &self,
        urls: &[Url],
        reported: Option<u64>,
        path: &Path,
    ) -> Result<(), ModelError> {
        self.download_whole(urls, reported, path).await.inspect_err(|_| _ = fs::remove_file(path))
    }

    async fn download_whole(
        &self,
        urls: &[Url],
        reported: Option<u64>,
        path: &Path,
    ) -> Result<(), ModelError> {
        let download = || async {
            self.write_files(urls, path).await?;
            Counts::of(path).map_err(|error| file_error(path, &error))
        };
        let counts @ Counts { results, answered, others } = download().await?;
        let problem = match reported {
            // Repeated results may hide missing ones. If a second download gives the same counts,
            // the repeats come from the provider, and its total may include them.
            Some(reported)
                if results < reported || answered < reported && download().await? != counts =>
            {
                format!("has {answered} of the {reported} results that the job reports")
            }
            None if others > 0 => format!("has {others} lines that are not results"),
            None if results == 0 => "is empty".to_owned(),
            _ => return Ok(()),
        };
        Err(self.transient_error(format!("the download of the job's results {problem}")))
    }

    async fn write_files(&self, urls: &[Url], path: &Path) -> Result<(), ModelError> {
        let in_file = |error| file_error(path, &error);
        let mut file = owner_only::create(path).map_err(in_file)?;
        for url in urls {
            let mut response = self.start_download(url).await?;
            while let Some(chunk) = self.chunk(&mut response).await? {
                file.write_all(&chunk).map_err(in_file)?;
            }
            // A file may lack its last line break.
            file.write_all(b"\n").map_err(in_file)?;
        }
        Ok(())
    }
}

/// What a file of results holds.
#[derive(Clone, Copy, PartialEq)]
struct Counts {
    /// The lines that are results.
    results: u64,
    /// The number of distinct requests that those lines answer.
    answered: u64,
    /// The other lines that are not blank.
    others: u64,
}

impl Counts {
    fn of(path: &Path) -> io::Result<Self> {
        let (mut results, mut others, mut ids) = (0, 0, HashSet::new());
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            let line = line?;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            match id_of(line) {
                Some(id) => {
                    results += 1;
                    ids.insert(id);
                }
                None => others += u64::from(!line.is_empty()),
            }
        }
        Ok(Self { results, answered: ids.len() as u64, others })
    }
}

/// The sum of these counts of a job's requests, or `None` if it gives none of them. Google writes
/// its counts as strings.
pub(super) fn total(counts: &Value, names: &[&str]) -> Option<u64> {
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
    names.iter().filter_map(|name| number(&counts[name])).reduce(u64::saturating_add)
}
