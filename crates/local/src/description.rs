//! Reads a checkpoint's configuration, chat template and tokenizer: everything except its weights.

use serde_json::Value;

use crate::config::Config;
use crate::error::{Error, unusable};
use crate::files::Files;
use crate::template::Template;
use crate::vocabulary::Vocabulary;

pub(crate) struct Description {
    pub config: Config,
    pub template: Template,
    pub vocabulary: Vocabulary,
}

impl Description {
    pub fn of_checkpoint(files: &Files<'_>) -> Result<Self, Error> {
        const CONFIG: &str = "config.json";
        let config = Config::new(&files.json(CONFIG)?).map_err(|error| unusable(CONFIG, error))?;
        let template = read_template(files)?;
        let tokenizer = files.json("tokenizer.json")?;
        let vocabulary = Vocabulary::new(tokenizer, config.vocabulary, &template.eos_token)
            .map_err(|error| unusable("tokenizer.json", error))?;
        Ok(Self { config, template, vocabulary })
    }
}

fn read_template(files: &Files<'_>) -> Result<Template, Error> {
    const FILE: &str = "chat_template.jinja";
    const SETTINGS: &str = "tokenizer_config.json";
    let has_file = files.has_optional(FILE, SETTINGS)?;
    let settings: Value = files.json(SETTINGS)?;
    let token = |name: &str| {
        let token = settings[name].as_str().or(settings[name]["content"].as_str());
        token.unwrap_or_default().to_owned()
    };
    // As in `transformers`, the file comes first, and the settings may list several templates.
    let template = &settings["chat_template"];
    let default = template.as_array().into_iter().flatten().find(|it| it["name"] == "default");
    let source = match default.map_or(template, |it| &it["template"]).as_str() {
        Some(source) if !has_file => source.to_owned(),
        _ => files.text(FILE)?,
    };
    Ok(Template { source, bos_token: token("bos_token"), eos_token: token("eos_token") })
}
