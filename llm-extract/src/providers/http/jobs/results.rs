//! Downloads a job's results, and makes sure that they are all there.
//!
//! A request with no result is sent again in a later job. So a download that is empty, cut short
//! or a proxy's error page would have the whole job paid for twice.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use reqwest::Url;
use serde_json::Value;

use super::lines::has_id;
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
        let outcome = self.write_files(urls, path).await;
        let outcome = outcome.and_then(|()| self.check_results(reported, path));
        outcome.inspect_err(|_| _ = fs::remove_file(path))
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

    fn check_results(&self, reported: Option<u64>, path: &Path) -> Result<(), ModelError> {
        let (results, others) = count_lines(path).map_err(|error| file_error(path, &error))?;
        let problem = match reported {
            Some(reported) if results < reported => {
                format!("has {results} of the {reported} results that the job reports")
            }
            None if others > 0 => format!("has {others} lines that are not results"),
            None if results == 0 => "is empty".to_owned(),
            _ => return Ok(()),
        };
        Err(self.transient_error(format!("the download of the job's results {problem}")))
    }
}

/// Counts the lines that are results, and the other lines that are not blank.
fn count_lines(path: &Path) -> io::Result<(u64, u64)> {
    let (mut results, mut others) = (0, 0);
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
            [] => {}
            line if has_id(line) => results += 1,
            _ => others += 1,
        }
    }
    Ok((results, others))
}

/// The sum of these counts of a job's requests, or `None` if it gives none of them. Google writes
/// its counts as strings.
pub(super) fn total(counts: &Value, names: &[&str]) -> Option<u64> {
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
    names.iter().filter_map(|name| number(&counts[name])).reduce(u64::saturating_add)
}
