//! The files of a folder of recordings: one for each model, and one for each request.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::difference::Difference;
use crate::dialect::Dialect;
use crate::owner_only;
use crate::protocol::{Mode, ModelError, ModelErrorKind, ModelInfo, Reply, Request};
use crate::providers::{config, file_error};

/// Version 1 lacks the optional fields, and is read by the same types.
const VERSION: u32 = 2;
const DIALECTS: [(&str, Dialect); 6] = [
    ("json_schema", Dialect::JsonSchema),
    ("openai", Dialect::OpenAi),
    ("anthropic", Dialect::Anthropic),
    ("gemini", Dialect::Gemini),
    ("llamacpp", Dialect::LlamaCpp),
    ("llamacpp_all_keys", Dialect::LlamaCppAllKeys),
];

/// The parts of a [`ModelInfo`] that decide what requests are made. Its server is left out, since
/// a URL may be a secret.
#[derive(Serialize, Deserialize)]
struct Description {
    version: u32,
    provider: String,
    name: String,
    dialect: String,
    modes: Vec<Mode>,
    sees_schema: bool,
    max_output_tokens: u32,
    max_input_chars: Option<usize>,
    sees_images: Option<bool>,
    sees_pdfs: Option<bool>,
    max_image_bytes: Option<usize>,
    settings_digest: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Recording<R> {
    version: u32,
    model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings_digest: Option<String>,
    request: R,
    answer: Answer,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Reply(Reply),
    /// The message is left out, since a server may quote a key in it.
    Error {
        kind: ModelErrorKind,
        status: Option<u16>,
    },
}

impl Answer {
    /// The answer to record. It is `None` for an error that the request did not cause, such as a
    /// time-out or a bad key.
    pub fn of(result: &Result<Reply, ModelError>) -> Option<Self> {
        use ModelErrorKind::{Filtered, InputTooLong, SchemaRefused, UnsupportedInput};
        match result {
            Ok(reply) => Some(Self::Reply(Reply {
                requests: 1,
                request_id: None,
                response_id: None,
                ..reply.clone()
            })),
            Err(ModelError { kind, status, .. }) => {
                let is_permanent =
                    matches!(kind, Filtered | InputTooLong | SchemaRefused | UnsupportedInput);
                is_permanent.then_some(Self::Error { kind: *kind, status: *status })
            }
        }
    }

    pub fn is_malformed(&self) -> bool {
        matches!(self, Self::Reply(reply) if reply.malformed)
    }

    pub fn into_result(self) -> Result<Reply, ModelError> {
        match self {
            Self::Reply(reply) => Ok(reply),
            Self::Error { kind, status } => {
                let message = format!("when this request was recorded, it was refused as {kind:?}");
                Err(ModelError { status, ..ModelError::new(kind, message) })
            }
        }
    }
}

/// The files in a folder that belong to one model.
#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    model: String,
    settings_digest: Option<String>,
}

impl Folder {
    pub fn new(path: PathBuf, info: &ModelInfo) -> Self {
        let model = format!("{}/{}", info.provider, info.name);
        Self { path, model, settings_digest: info.settings_digest.clone() }
    }

    /// The description of `model` that was last stored in `folder`.
    pub fn read_info(folder: &Path, model: &str) -> Result<ModelInfo, ModelError> {
        let path = file(folder, "model", &(model, ()));
        let lacks = || config(format!("{} has no recording of `{model}`", folder.display()));
        let stored: Description = read(&path)?.ok_or_else(lacks)?;
        let dialect = match (stored.version, stored.dialect.as_str()) {
            // The requests in such a recording have schemas that require every key.
            (1, "llamacpp") => "llamacpp_all_keys",
            (_, name) => name,
        };
        let dialect = DIALECTS.iter().find(|(name, _)| *name == dialect);
        Ok(ModelInfo {
            dialect: dialect
                .ok_or_else(|| config(format!("{}: an unknown dialect", path.display())))?
                .1,
            modes: stored.modes,
            sees_schema: stored.sees_schema,
            default_max_output_tokens: stored.max_output_tokens,
            max_input_chars: stored.max_input_chars.unwrap_or(ModelInfo::UNKNOWN_CONTEXT_CHARS),
            sees_images: stored.sees_images,
            sees_pdfs: stored.sees_pdfs,
            max_image_bytes: stored.max_image_bytes,
            settings_digest: stored.settings_digest,
            ..ModelInfo::new(stored.provider, stored.name)
        })
    }

    pub fn store_info(&self, info: &ModelInfo) -> Result<(), ModelError> {
        let dialect = DIALECTS.iter().find(|(_, dialect)| *dialect == info.dialect);
        let description = Description {
            version: VERSION,
            provider: info.provider.clone(),
            name: info.name.clone(),
            dialect: dialect.map_or("", |(name, _)| name).to_owned(),
            modes: info.modes.clone(),
            sees_schema: info.sees_schema,
            max_output_tokens: info.default_max_output_tokens,
            max_input_chars: Some(info.max_input_chars),
            sees_images: info.sees_images,
            sees_pdfs: info.sees_pdfs,
            max_image_bytes: info.max_image_bytes,
            settings_digest: info.settings_digest.clone(),
        };
        self.write(&file(&self.path, "model", &(&self.model, ())), &description)
    }

    pub fn answer(&self, request: &Request) -> Result<Option<Answer>, ModelError> {
        let stored = read::<Recording<serde::de::IgnoredAny>>(&self.reply_file(request))?;
        Ok(stored.map(|recording| recording.answer))
    }

    pub fn store(&self, request: &Request, answer: Answer) -> Result<(), ModelError> {
        let (model, settings_digest) = (self.model.clone(), self.settings_digest.clone());
        let recording = Recording { version: VERSION, model, settings_digest, request, answer };
        self.write(&self.reply_file(request), &recording)
    }

    pub fn describe_miss(&self, request: &Request) -> String {
        let wanted = serde_json::to_value(request).unwrap_or_default();
        let paths =
            fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path());
        let differences = paths.filter_map(|path| {
            let recording = read::<Recording<Value>>(&path).ok()?.filter(|it| {
                it.model == self.model && it.settings_digest == self.settings_digest
            })?;
            Some((Difference::between(&recording.request, &wanted), path))
        });
        let opening =
            format!("{} has no reply of `{}` to this request", self.path.display(), self.model);
        match differences.min_by(|(a, a_path), (b, b_path)| (a.size, a_path).cmp(&(b.size, b_path)))
        {
            Some((difference, path)) => {
                format!(
                    "{opening}; the nearest, {}, {difference}",
                    path.file_name().unwrap_or_default().display()
                )
            }
            None => opening,
        }
    }

    fn reply_file(&self, request: &Request) -> PathBuf {
        match &self.settings_digest {
            Some(digest) => file(&self.path, "reply", &(&self.model, request, digest)),
            None => file(&self.path, "reply", &(&self.model, request)),
        }
    }

    /// Writes the file atomically, since several tests may record at once.
    fn write(&self, path: &Path, content: &impl Serialize) -> Result<(), ModelError> {
        let part = path.with_extension(format!("{:x}.part", RandomState::new().hash_one(path)));
        let write = || {
            owner_only::create_folder(&self.path)?;
            let json = serde_json::to_string_pretty(content)? + "\n";
            owner_only::create(&part)?.write_all(json.as_bytes())?;
            fs::rename(&part, path)
        };
        write().map_err(|error| file_error(path, &error))
    }
}

/// A file is named by a digest, so that neither a model's name nor a document enters a path.
fn file(folder: &Path, kind: &str, key: &impl Serialize) -> PathBuf {
    let json = serde_json::to_vec(key).unwrap_or_default();
    folder.join(format!("{kind}-{:.32x}.json", Sha256::digest(json)))
}

/// `None` if there is no such file.
fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, ModelError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(|error| file_error(path, &error))?,
    };
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error: serde_json::Error| file_error(path, &error.into());
    match serde_json::from_str::<Value>(text).map_err(damaged)?["version"].as_u64() {
        Some(version) if !(1..=VERSION.into()).contains(&version) => Err(config(format!(
            "{} has format version {version}, and this build reads up to version {VERSION}",
            path.display()
        ))),
        _ => serde_json::from_str(text).map(Some).map_err(damaged),
    }
}
