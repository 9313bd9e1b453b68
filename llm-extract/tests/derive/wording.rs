//! What a schema says of rules that it cannot state as keywords.

use llm_extract::{Dialect, LlmOutput, parse_strict, schema};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

fn described<T: LlmOutput>() -> Value {
    json!(schema::<T>(Dialect::OpenAi).unwrap())
}

#[test]
fn a_rule_on_a_converted_value_does_not_constrain_the_reply() {
    fn cents<'de, D: Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
        f64::deserialize(json).map(|dollars| (dollars * 100.0) as u32)
    }
    #[derive(LlmOutput)]
    #[serde(from = "String")]
    struct Address(#[validate(email)] String);
    impl From<String> for Address {
        fn from(text: String) -> Self {
            Self(text)
        }
    }
    #[derive(LlmOutput)]
    struct Bill {
        #[serde(deserialize_with = "cents")]
        #[llm(wire = f64)]
        #[validate(range(min = 100))]
        price: u32,
        to: Address,
    }
    let expected = json!({
        "price": {"description": "(once converted, at least 100)", "type": "number"},
        "to": {"description": "(once converted, an email address)", "type": "string"},
    });
    assert_eq!(described::<Bill>()["properties"], expected);
    assert_eq!(parse_strict::<Bill>(r#"{"price": 2.5, "to": "a@b.c"}"#).unwrap().price, 250);
}

#[test]
fn a_flattened_type_brings_its_doc_and_its_rules() {
    /// A stay.
    #[derive(LlmOutput)]
    #[validate(schema(function = |s: &Stay| if s.from < s.to { Ok(()) } else { Err("") }, message = "from is before to"))]
    struct Stay {
        from: u8,
        to: u8,
    }
    /// A booking.
    #[derive(LlmOutput)]
    struct Booking {
        #[serde(flatten)]
        stay: Stay,
    }
    assert_eq!(described::<Booking>()["description"], "A booking.\nA stay.\n(from is before to)");
}

#[test]
fn required_takes_an_alias_and_skip_turns_rules_off() {
    type Note = Option<String>;
    #[derive(LlmOutput)]
    struct Form {
        #[validate(required)]
        note: Note,
        #[validate(skip, range(min = 1))]
        #[expect(dead_code, reason = "only its issues are read")]
        count: u8,
    }
    assert_eq!(described::<Form>()["properties"]["note"], json!({"type": "string"}));
    let failure = parse_strict::<Form>(r#"{"note": null, "count": 0}"#).err().unwrap();
    assert_eq!(failure.issues().iter().map(|it| &*it.path).collect::<Vec<_>>(), ["note"]);
}
