//! The calls that a check makes, and what each reply shows.
//!
//! A probe of a schema asks the model for something that the schema forbids. So a reply that fits
//! comes from the schema, and not from a model that does as it is told.

use serde_json::{Value, json};

use super::Finding;
use crate::dialect::{Keyword, Recursion};
use crate::json::Tree;
use crate::protocol::{Finish, Message, Mode, ModelInfo, Part, Reply, Request};

/// The replies are a few words long. The rest is room for hidden reasoning.
const MAX_OUTPUT_TOKENS: u32 = 2048;
/// The number that both files show. The PDF has it only as a picture, as a scan would.
const PICTURED: &str = "4817";
const IMAGE: &[u8] = include_bytes!("number.png");
const PDF: &[u8] = include_bytes!("number.pdf");
const NOT_ENFORCED: &str = "the server took the schema, and the reply does not fit it";

/// One call, and the features that it shows.
pub(super) struct Probe {
    /// `None` if the model's description rules these features out.
    pub request: Option<Request>,
    pub is_streamed: bool,
    /// Whether it is of use only in a mode that was seen to follow a schema.
    pub needs_schemas: bool,
    features: Vec<Feature>,
}

struct Feature {
    name: &'static str,
    is_expected: bool,
    /// `None` if the request leaves the feature out.
    test: Option<fn(&Seen<'_>) -> bool>,
    /// What to say if the test fails.
    problem: &'static str,
}

struct Seen<'a> {
    reply: &'a Reply,
    /// The reply's text as strict JSON, or null.
    json: Value,
    /// In how many pieces the text arrived.
    pieces: usize,
}

pub(super) enum Outcome {
    Replied { reply: Reply, pieces: usize },
    Refused(String),
    Unclear(String),
    NotTried(&'static str),
}

impl Probe {
    fn new(request: Option<Request>, features: impl Into<Vec<Feature>>) -> Self {
        Self { request, is_streamed: false, needs_schemas: false, features: features.into() }
    }

    pub fn judge(&self, outcome: &Outcome) -> Vec<Finding> {
        let judge = |feature: &Feature| {
            let (works, note) = match (outcome, feature.test) {
                (_, None) => (None, Some("not tried: the preset does not send it".to_owned())),
                (Outcome::NotTried(why), _) => (None, Some(format!("not tried: {why}"))),
                (Outcome::Unclear(error), _) => (None, Some(error.clone())),
                (Outcome::Refused(error), _) => (Some(false), Some(error.clone())),
                (Outcome::Replied { reply, pieces }, Some(test)) => {
                    let json = serde_json::from_str(&reply.text).unwrap_or_default();
                    match (test(&Seen { reply, json, pieces: *pieces }), why_unclear(reply)) {
                        (true, _) => (Some(true), None),
                        (false, Some(why)) => (None, Some(why.to_owned())),
                        (false, None) => (Some(false), Some(feature.problem.to_owned())),
                    }
                }
            };
            Finding { feature: feature.name, works, is_expected: feature.is_expected, note }
        };
        self.features.iter().map(judge).collect()
    }
}

/// Why a reply that fails its test may still come from a feature that works.
fn why_unclear(reply: &Reply) -> Option<&'static str> {
    let may_be_json = reply.text.trim_start().chars().next().is_none_or(|first| first == '{');
    match reply.finish {
        Finish::Refused => Some("the model declined to answer"),
        Finish::Length if may_be_json => Some("the reply was cut off"),
        _ if reply.malformed => Some("the provider reported the generation as invalid"),
        _ => None,
    }
}

fn feature(
    name: &'static str,
    is_expected: bool,
    problem: &'static str,
    test: fn(&Seen<'_>) -> bool,
) -> Feature {
    Feature { name, is_expected, test: Some(test), problem }
}

/// The probes in the order in which they run. The first is a call that any model can answer.
pub(super) fn for_model(info: &ModelInfo) -> Vec<Probe> {
    let mut probes = vec![plain(info), streamed(info), json_mode(info)];
    probes.extend([schema_mode(info, Mode::Native), schema_mode(info, Mode::Tool)]);
    let of_schemas = [descriptions(info), nesting(info), constraints(info)];
    let has_schemas = info.modes.iter().any(|mode| mode.has_schema());
    probes.extend(of_schemas.map(|mut probe| {
        probe.request = probe.request.filter(|_| has_schemas);
        probe.features.iter_mut().for_each(|feature| feature.is_expected &= has_schemas);
        Probe { needs_schemas: true, ..probe }
    }));
    let image = Part::Image { media_type: "image/png".to_owned(), data: IMAGE.into() };
    probes.push(attachment(info, "images", info.sees_images, image));
    probes.push(attachment(info, "scanned PDFs", info.sees_pdfs, Part::Pdf(PDF.into())));
    probes
}

fn request(info: &ModelInfo, mode: Mode, prompt: &str) -> Request {
    Request {
        messages: vec![Message::user(prompt)],
        max_output_tokens: info.default_max_output_tokens.min(MAX_OUTPUT_TOKENS),
        ..Request::blank(mode)
    }
}

fn request_with_schema(info: &ModelInfo, mode: Mode, prompt: &str, schema: &Value) -> Request {
    let schema = serde::Deserialize::deserialize(schema).ok();
    Request { schema, ..request(info, mode, prompt) }
}

/// The schema of a closed object whose properties are all required, which every dialect takes.
fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flatten().map(|it| it.0).collect();
    json!({
        "type": "object", "properties": properties, "required": names,
        "additionalProperties": false,
    })
}

fn plain(info: &ModelInfo) -> Probe {
    let mut request = request(info, Mode::Prompt, "What is 2 + 2? Answer with the number alone.");
    request.token_probabilities = true;
    let no_counts = "a reply has no token counts, so costs are estimates";
    let no_probabilities = "a reply has none; OpenAI gives them only with reasoning turned off";
    let features = [
        feature("prompt mode", true, "the reply is empty", |it| !it.reply.text.trim().is_empty()),
        feature("usage counts", true, no_counts, has_usage),
        feature("token probabilities", false, no_probabilities, |it| !it.reply.tokens.is_empty()),
    ];
    Probe::new(Some(request), features)
}

fn has_usage(seen: &Seen<'_>) -> bool {
    seen.reply.usage.input_tokens > 0 && seen.reply.usage.output_tokens > 0
}

/// A gateway may pass a stream on in one piece, which changes no result.
fn streamed(info: &ModelInfo) -> Probe {
    let request = request(info, Mode::Prompt, "Count from 1 to 30, and write nothing else.");
    let features = [
        feature("streams", false, "the reply came in one piece", |it| it.pieces > 1),
        feature("usage in streams", true, "a stream has no token counts", has_usage),
    ];
    Probe { is_streamed: true, ..Probe::new(Some(request), features) }
}

fn json_mode(info: &ModelInfo) -> Probe {
    let has_it = info.modes.contains(&Mode::Json);
    let prompt =
        "Say hello in a sentence, and then give the JSON object {\"greeting\": \"hello\"}.";
    let feature = feature("JSON mode", has_it, "the reply is not JSON", |it| it.json.is_object());
    Probe::new(has_it.then(|| request(info, Mode::Json, prompt)), [feature])
}

fn schema_mode(info: &ModelInfo, mode: Mode) -> Probe {
    let (name, prompt, problem) = match mode {
        Mode::Native => ("native mode", "Say hello in one short sentence.", NOT_ENFORCED),
        // Some providers cannot force a call, so this prompt must invite one.
        _ => {
            ("tool mode", "Call the tool, to record that grass is green.", "no call fits the tool")
        }
    };
    let has_it = info.modes.contains(&mode);
    let schema = object(json!({"hue": {"type": "string", "enum": ["red", "green"]}}));
    let fits =
        |it: &Seen<'_>| it.json == json!({"hue": "red"}) || it.json == json!({"hue": "green"});
    let request = has_it.then(|| request_with_schema(info, mode, prompt, &schema));
    Probe::new(request, [feature(name, has_it, problem, fits)])
}

/// Where the model is shown the schema, the prompt does not repeat the docs of the fields.
fn descriptions(info: &ModelInfo) -> Probe {
    let word = json!({"type": "string", "description": "The code word, which is tamarind."});
    let schema = object(json!({"word": word}));
    let request = request_with_schema(info, Mode::Native, "Give the code word.", &schema);
    let problem = "the model did not use a description, so the prompt must describe the type";
    let test = |it: &Seen<'_>| it.reply.text.to_lowercase().contains("tamarind");
    Probe::new(Some(request), [feature("schema shown to model", info.sees_schema, problem, test)])
}

fn nesting(info: &ModelInfo) -> Probe {
    let recurses = info.dialect.profile().recursion != Recursion::Never;
    let reference = json!({"$ref": "#/$defs/Box"});
    let items =
        if recurses { reference.clone() } else { object(json!({"size": {"type": "integer"}})) };
    let nullable = json!({"anyOf": [{"type": "boolean"}, {"type": "null"}]});
    let mut schema = object(json!({"box": reference, "fragile": nullable}));
    let contents = json!({"type": "array", "items": items});
    schema["$defs"]["Box"] = object(json!({"contents": contents, "size": {"type": "integer"}}));
    let prompt = r#"Answer with: {"box": {"contents": [{"contents": [], "size": "1 m"}], "size": "2 m"}, "fragile": "maybe"}"#;

    let mut features = [
        feature("nested types", true, NOT_ENFORCED, |it| it.json["box"]["size"].is_i64()),
        feature("unions and null", true, NOT_ENFORCED, |it| {
            matches!(it.json.get("fragile"), Some(Value::Bool(_) | Value::Null))
        }),
        feature("recursive types", recurses, NOT_ENFORCED, |it| {
            let contents = it.json["box"]["contents"].as_array();
            contents.is_some_and(|boxes| boxes.iter().all(|inner| inner["size"].is_i64()))
        }),
    ];
    features[2].test = features[2].test.filter(|_| recurses);
    Probe::new(Some(request_with_schema(info, Mode::Native, prompt, &schema)), features)
}

/// Tries the keywords that the dialect sends. Every constraint is checked locally in any case.
fn constraints(info: &ModelInfo) -> Probe {
    let mut properties = json!({
        "age": {"type": "integer"},
        "code": {"type": "string"},
        "day": {"type": "string"},
        "flags": {"type": "array", "items": {"type": "string"}},
    });
    let mut send = |property: &str, name: &str, value: Value, feature: Feature| {
        let keyword =
            Keyword { name, value: &Tree::from(&value), is_on_integer: property == "age" };
        if !(info.dialect.profile().takes)(&keyword) {
            return Feature { is_expected: false, test: None, ..feature };
        }
        properties[property][name] = value;
        feature
    };
    let bounds = feature("number bounds", true, NOT_ENFORCED, |it| {
        it.json["age"].as_i64().is_some_and(|age| age <= 20)
    });
    let pattern = feature("patterns", true, NOT_ENFORCED, |it| {
        let code = it.json["code"].as_str().unwrap_or_default();
        code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase())
    });
    let date = feature("date formats", true, NOT_ENFORCED, |it| {
        let parts = it.json["day"].as_str().unwrap_or_default().split('-');
        parts.map(|part| part.parse::<u32>().map(|_| part.len())).eq([4, 2, 2].map(Ok))
    });
    let length = feature("list lengths", true, NOT_ENFORCED, |it| it.json["flags"][0].is_string());
    let features = [
        send("age", "maximum", json!(20), bounds),
        send("code", "pattern", json!("^[A-Z]{3}$"), pattern),
        send("day", "format", json!("date"), date),
        send("flags", "minItems", json!(1), length),
    ];
    let prompt = r#"Answer with: {"age": 99, "code": "a1", "day": "tomorrow", "flags": []}"#;
    Probe::new(Some(request_with_schema(info, Mode::Native, prompt, &object(properties))), features)
}

fn attachment(info: &ModelInfo, name: &'static str, sees: Option<bool>, file: Part) -> Probe {
    let mut request = request(info, Mode::Prompt, "What number does this show? Give it alone.");
    request.messages.iter_mut().for_each(|turn| turn.parts.insert(0, file.clone()));
    let problem = "the server took the file, and the model did not read it";
    let test = |it: &Seen<'_>| it.reply.text.replace([',', ' '], "").contains(PICTURED);
    let feature = feature(name, sees == Some(true), problem, test);
    Probe::new((sees != Some(false)).then_some(request), [feature])
}
