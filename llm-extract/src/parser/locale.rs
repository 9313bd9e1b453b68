//! The `locale` setting: how the documents write dates and decimals.

use std::sync::Arc;

use super::Parser;
use crate::failure::Failure;
use crate::grounding::Locale;
use crate::report::FailureKind;

impl Parser {
    /// Says how the documents write dates and decimals, by a language tag such as `en-GB`.
    ///
    /// It decides how to read a grounded `03/04/2024` or `1.250` when the rest of the document does
    /// not show that. A value that uses the other reading is then a `mismatch`. With an unknown
    /// tag, every parse fails as `invalid_request`.
    pub fn locale(mut self, tag: impl AsRef<str>) -> Self {
        self.locale = tag
            .as_ref()
            .parse()
            .map(|locale| Some((tag.as_ref().into(), locale)))
            .map_err(Arc::new);
        self
    }

    /// The locale, or the failure for a bad tag.
    pub(super) fn checked_locale(&self) -> Result<Locale, Failure> {
        match &self.locale {
            Ok(setting) => Ok(setting.as_ref().map(|(_, locale)| *locale).unwrap_or_default()),
            Err(error) => Err(Failure::new(FailureKind::InvalidRequest, error.to_string())),
        }
    }

    /// What a model is told about the locale, if one is set.
    pub(crate) fn locale_sentence(&self) -> Result<Option<String>, Failure> {
        self.checked_locale()?;
        Ok(self.locale.iter().flatten().next().map(|(tag, locale)| {
            let how = locale.description();
            format!("Unless the document shows otherwise, its locale is {tag}. {how}")
                .trim_end()
                .to_owned()
        }))
    }
}
