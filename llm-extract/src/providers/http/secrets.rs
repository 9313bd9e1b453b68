//! Keeps keys out of errors. Some servers quote the header or the URL that they refuse.

use reqwest::Url;

use crate::protocol::base64;

/// A shorter value is a placeholder such as `x`, and hiding it would garble the message.
const MIN_BYTES: usize = 6;

/// The secrets to redact, longest first, so that redacting a short one cannot leave part of a
/// longer one visible.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    /// Adds a header's value. A server may quote `Bearer abc` as `abc`.
    pub fn add(&mut self, value: &str) {
        for secret in [value, value.split_whitespace().last().unwrap_or_default()] {
            if secret.len() >= MIN_BYTES {
                let place = self.0.partition_point(|other| other.len() > secret.len());
                self.0.insert(place, secret.to_owned());
            }
        }
    }

    /// Adds a URL's password and the values in its query, both encoded and decoded.
    pub fn add_url(&mut self, url: &Url) {
        if let Some(password) = url.password() {
            self.add(password);
            self.add(&base64::encode(format!("{}:{password}", url.username()).as_bytes()));
        }
        let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        for (sent, (name, value)) in pairs.zip(url.query_pairs()) {
            // Azure's errors mention the API version, which is not a secret.
            if name != "api-version" {
                self.add(sent.split_once('=').map_or(sent, |(_, value)| value));
                self.add(&value);
            }
        }
    }

    pub fn hide(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| text.replace(secret, "[hidden]"))
    }
}
