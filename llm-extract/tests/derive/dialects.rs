//! Each dialect's schema, and values written in its shape.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::Path;

use fastrand::Rng;
use llm_extract::{
    Dialect, Exchange, Finish, LlmOutput, Mode, ModelInfo, Reply, instructions, schema,
};
use rust_decimal::Decimal;
use serde::Serialize;

pub const DIALECTS: [Dialect; 5] =
    [Dialect::JsonSchema, Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];

/// A customer's order.
#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[llm(check(openai, anthropic, gemini, llamacpp))]
#[serde(rename_all = "camelCase")]
struct Order {
    /// As printed.
    #[validate(length(min = 1, max = 20), regex(pattern = "^[A-Z0-9-]+$"))]
    #[llm(example = "PO-17")]
    order_id: String,
    #[validate(email)]
    contact: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    tags: BTreeSet<u8>,
    #[validate(length(min = 1))]
    lines: Vec<Line>,
    payment: Option<Payment>,
    #[llm(example = BTreeMap::from([(7, (1.5, true))]))]
    stock: BTreeMap<u16, (f64, bool)>,
    #[serde(flatten)]
    shipping: Shipping,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
struct Line {
    #[validate(range(min = 1, max = 999))]
    quantity: u32,
    #[validate(range(exclusive_min = 0))]
    price: Decimal,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
struct Shipping {
    speed: Speed,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(rename_all = "lowercase")]
enum Speed {
    /// Within a day.
    Express,
    Standard,
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(tag = "method")]
enum Payment {
    /// Paid on delivery.
    Cash,
    Card {
        last4: [u8; 4],
    },
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[llm(check(openai, gemini))]
enum Tree {
    Leaf,
    Value(Either),
    Node { children: Vec<Tree>, weights: Option<BTreeMap<String, i8>> },
}

#[derive(Debug, PartialEq, LlmOutput, Serialize)]
#[serde(untagged)]
enum Either {
    Short { a: u8 },
    Long { a: u8, b: (u8, u8) },
    Text(String),
}

fn some<T>(random: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    random.bool().then(|| make(random))
}

fn several<T, C: FromIterator<T>>(
    random: &mut Rng,
    least: usize,
    mut make: impl FnMut(&mut Rng) -> T,
) -> C {
    (0..random.usize(least..4)).map(|_| make(random)).collect()
}

fn order(random: &mut Rng) -> Order {
    Order {
        order_id: format!("PO-{}", random.u16(..)),
        contact: some(random, |_| "a@example.com".into()),
        tags: several(random, 0, |r| r.u8(..)),
        lines: several(random, 1, |r| Line {
            quantity: r.u32(1..999),
            price: Decimal::new(r.i64(1..), r.u32(..9)),
        }),
        payment: some(random, |r| {
            if r.bool() { Payment::Cash } else { Payment::Card { last4: [r.u8(..); 4] } }
        }),
        stock: several(random, 0, |r| (r.u16(..), (r.f64(), r.bool()))),
        shipping: Shipping { speed: if random.bool() { Speed::Express } else { Speed::Standard } },
    }
}

fn tree(random: &mut Rng, depth: u8) -> Tree {
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0 => Tree::Leaf,
        1 => Tree::Value(Either::Short { a: random.u8(..) }),
        2 => Tree::Value(Either::Long { a: 1, b: (2, random.u8(..)) }),
        3 => Tree::Value(Either::Text(random.char(..).into())),
        _ => Tree::Node {
            children: several(random, 0, |r| tree(r, depth - 1)),
            weights: some(random, |r| several(r, 0, |r| (r.char(..).into(), r.i8(..)))),
        },
    }
}

/// Has an exchange write each value as a worked example, and gives that back as the reply.
fn round_trip<T: LlmOutput + Serialize + PartialEq + Debug>(
    dialects: &[Dialect],
    mut make: impl FnMut(&mut Rng) -> T,
) {
    let mut random = Rng::with_seed(6);
    for &dialect in dialects {
        let schema = serde_json::json!(schema::<T>(dialect).unwrap());
        let validator = jsonschema::draft202012::new(&schema).unwrap();
        let mut info = ModelInfo::new("test", "test");
        (info.dialect, info.modes) = (dialect, vec![Mode::Native]);
        for _ in 0..100 {
            let value = make(&mut random);
            let mut exchange = Exchange::<T>::new(info.clone(), "text").example("text", &value);
            let Some(request) = exchange.next_request() else {
                panic!("{:?}", exchange.finish().err())
            };
            let written = request.messages[1].text();
            assert!(
                validator.is_valid(&serde_json::from_str(&written).unwrap()),
                "{dialect:?}: {written}"
            );
            exchange.receive(Ok(Reply::new(&written, Finish::Stop)));
            let read = exchange.finish().unwrap();
            assert_eq!((read.value, read.repairs), (value, Vec::new()), "{dialect:?}: {written}");
        }
    }
}

#[test]
fn a_value_in_a_dialects_shape_fits_its_schema_and_reads_back_without_repair() {
    round_trip(&DIALECTS, order);
    round_trip(&DIALECTS, |random| several::<_, Vec<_>>(random, 0, order));
    round_trip(&DIALECTS, |random| (random.u8(..), some(random, |r| r.char(..))));
    round_trip(&DIALECTS, |random| {
        several::<_, BTreeMap<String, bool>>(random, 0, |r| {
            (["value", "key"][r.usize(..2)].into(), r.bool())
        })
    });
    round_trip(&DIALECTS, |random| some(random, |r| r.i64(..)));
    round_trip(&[Dialect::OpenAi, Dialect::Gemini, Dialect::LlamaCpp], |random| tree(random, 3));
}

/// Set `UPDATE_SNAPSHOTS` to rewrite them.
#[test]
fn schemas_and_the_notation_match_their_snapshots() {
    let schemas = DIALECTS.map(|d| {
        (format!("{d:?}.json"), serde_json::to_string_pretty(&schema::<Order>(d).unwrap()).unwrap())
    });
    let notations = [
        instructions::<Order>(),
        instructions::<Tree>(),
        instructions::<Speed>(),
        instructions::<bool>(),
    ];
    for (name, text) in schemas.into_iter().chain([("notation.txt".into(), notations.join("\n\n"))])
    {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/derive/snapshots")
            .join(name.to_lowercase());
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(&path, format!("{text}\n")).unwrap();
        }
        assert_eq!(
            std::fs::read_to_string(path).unwrap().replace("\r\n", "\n").trim_end(),
            text,
            "{name}"
        );
    }
}

#[test]
fn untagged_variants_read_back_as_themselves() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(untagged)]
    enum Json {
        Null,
        Text(String),
        List(Vec<Json>),
        Map(BTreeMap<String, Json>),
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Holder {
        #[serde(default = "unset")]
        json: Json,
    }
    fn unset() -> Json {
        Json::Text("unset".into())
    }
    let map = Json::Map([("a".into(), Json::Text("b".into()))].into());
    for (json, expected) in [(r#"[{"key": "a", "value": "b"}]"#, map), ("null", Json::Null)] {
        let reply = format!(r#"{{"json": {json}}}"#);
        let parsed = llm_extract::Parser::new()
            .dialect(Dialect::OpenAi)
            .parse::<Holder>(&reply, Finish::Stop);
        assert_eq!(parsed.unwrap().value.json, expected);
    }
}

#[test]
fn a_grammar_lets_the_model_leave_out_optional_fields() {
    let schema = serde_json::json!(schema::<Order>(Dialect::LlamaCpp).unwrap());
    assert_eq!(schema["required"], serde_json::json!(["orderId", "lines", "stock", "speed"]));
    let reply = r#"{"orderId": "A", "lines": [{"quantity": 1, "price": 2}], "stock": [], "speed": "express"}"#;
    let parser = llm_extract::Parser::new().dialect(Dialect::LlamaCpp);
    let order = parser.parse::<Order>(reply, Finish::Stop).unwrap().value;
    assert_eq!((order.contact, order.tags, order.payment), (None, BTreeSet::new(), None));
}

#[test]
fn a_patch_keeps_its_three_states_or_the_dialect_is_refused() {
    fn given<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<Option<u8>>, D::Error> {
        serde::Deserialize::deserialize(json).map(Some)
    }
    #[derive(LlmOutput)]
    #[llm(check(anthropic, gemini, llamacpp))]
    struct Patch {
        #[serde(default, deserialize_with = "given")]
        age: Option<Option<u8>>,
    }
    let refusal = schema::<Patch>(Dialect::OpenAi).unwrap_err().to_string();
    assert!(refusal.contains("`Patch.age` is an `Option<Option<T>>`"), "{refusal}");
    for dialect in DIALECTS.into_iter().filter(|dialect| *dialect != Dialect::OpenAi) {
        let sent = serde_json::json!(schema::<Patch>(dialect).unwrap());
        let sent = jsonschema::draft202012::new(&sent).unwrap();
        for (reply, age) in
            [("{}", None), (r#"{"age": null}"#, Some(None)), (r#"{"age": 7}"#, Some(Some(7)))]
        {
            assert!(sent.is_valid(&serde_json::from_str(reply).unwrap()), "{dialect:?}: {reply}");
            let parser = llm_extract::Parser::new().dialect(dialect);
            assert_eq!(parser.parse::<Patch>(reply, Finish::Stop).unwrap().value.age, age);
        }
    }
}
