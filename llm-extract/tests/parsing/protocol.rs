//! Requests and replies can be stored, or sent to another process.

use llm_extract::{Exchange, Finish, LlmOutput, Mode, ModelInfo, Part, Reply, Request, Schema};
use serde_json::{from_str, from_value, json, to_string, to_value};

#[derive(LlmOutput)]
#[allow(dead_code)]
struct Animal {
    zebra: String,
    #[validate(range(min = -0.5, max = 7.0))]
    ant: f64,
}

#[test]
fn a_request_comes_back_whole() {
    let mut info = ModelInfo::new("acme", "small");
    info.modes = vec![Mode::Tool];
    let bytes: Vec<u8> = (0..=255).collect();
    let mut exchange = Exchange::<Animal>::new(info, "text").image("image/png", bytes);
    let request = exchange.next_request().unwrap().clone();

    let text = to_string(&request).unwrap();
    let stored: Request = from_str(&text).unwrap();
    assert_eq!(to_string(&stored).unwrap(), text);
    assert_eq!(stored.messages, request.messages);
    let schema = stored.schema.unwrap();
    assert_eq!(schema.name(), "Animal");
    assert!(schema.to_string().find("zebra") < schema.to_string().find("ant"));
    assert_eq!(to_value(request).unwrap()["mode"], Mode::Tool.code());
}

#[test]
fn a_schema_keeps_its_order_and_numbers() {
    let text = r#"{"z":[null,true,-3,0.25,18446744073709551615],"a":{"y":"","b":{}}}"#;
    assert_eq!(from_str::<Schema>(text).unwrap().to_string(), text);
}

#[test]
fn a_file_is_base64() {
    // The vectors of RFC 4648.
    for (bytes, text) in [("", ""), ("f", "Zg=="), ("fo", "Zm8="), ("foobar", "Zm9vYmFy")] {
        let part = Part::Pdf(bytes.as_bytes().into());
        assert_eq!(to_value(&part).unwrap(), json!({"pdf": text}));
        assert_eq!(from_value::<Part>(json!({"pdf": text})).unwrap(), part);
    }
    for text in ["Zg", "Z===", "Zg=a", "Zé=", "===="] {
        assert!(from_value::<Part>(json!({"pdf": text})).is_err(), "{text}");
    }
}

#[test]
fn a_reply_needs_only_its_text_and_finish() {
    let reply: Reply = from_str(r#"{"text": "7", "finish": "length"}"#).unwrap();
    assert_eq!(to_value(reply).unwrap(), to_value(Reply::new("7", Finish::Length)).unwrap());
    assert!(from_str::<Reply>(r#"{"text": "7"}"#).is_err());
}
