//! The compile-time and run-time checks give the same verdict, at each limit and one past it.

#![expect(dead_code)]

use std::collections::BTreeMap;

use llm_extract::__private::{Deepest, check, shape_of};
use llm_extract::Dialect::{self, Anthropic, Gemini, LlamaCpp, OpenAi};
use llm_extract::{LlmOutput, schema};
use serde_json::{Value, json};

/// Runs what `assert_schema!` runs in a constant. `expected` starts the message, if there is one.
#[track_caller]
fn verdict<T: LlmOutput>(dialect: Dialect, expected: Option<&str>) {
    let early = check(shape_of::<T, Deepest>(), dialect);
    let late = schema::<T>(dialect).err().map(|error| error.to_string()).unwrap_or_default();
    for message in [early.as_str(), &late] {
        assert_eq!(message.is_empty(), expected.is_none(), "{message}");
        assert!(message.starts_with(expected.unwrap_or_default()), "{message}");
    }
}

#[derive(LlmOutput)]
struct Two<A, B = A> {
    a: A,
    b: B,
}

#[derive(LlmOutput)]
struct One<T> {
    a: T,
}

#[derive(LlmOutput)]
struct Ten<T> {
    f0: T,
    f1: T,
    f2: T,
    f3: T,
    f4: T,
    f5: T,
    f6: T,
    f7: T,
    f8: T,
    f9: T,
}

#[derive(LlmOutput)]
struct Defaulted {
    #[serde(default)]
    n: u8,
}

#[derive(LlmOutput)]
enum Union {
    A(u8),
    B,
}

#[derive(LlmOutput)]
enum Single {
    A,
}

type Four<T> = Two<Two<T>>;
type Eight<T> = Two<Four<T>>;

#[test]
fn anthropic_takes_16_unions_and_24_optionals() {
    type Forty = Four<Ten<Option<u8>>>;
    verdict::<Forty>(Anthropic, None);
    let over = "anthropic: 25 optional fields, limit 24; the first over the limit is `Two.b`";
    verdict::<Two<Forty, Option<u8>>>(Anthropic, Some(over));
    verdict::<Two<Forty, Union>>(Anthropic, Some("anthropic: 25 optional fields"));
    type TwentyFour = Two<Two<Ten<Defaulted>>, Four<Defaulted>>;
    verdict::<TwentyFour>(Anthropic, None);
    verdict::<Two<TwentyFour, Vec<Defaulted>>>(Anthropic, Some(&over.replace("b`", "b[].n`")));
    verdict::<Two<Eight<Option<Union>>>>(Anthropic, None);
    verdict::<Two<Two<Eight<Union>>, Union>>(
        Anthropic,
        Some("anthropic: 17 fields with a union type"),
    );
}

#[test]
fn anthropic_spends_unions_first_and_puts_optionals_last() {
    let schema = schema::<Two<Two<Eight<Option<u8>>>, Two<Option<u8>, u8>>>(Anthropic).unwrap();
    let last = &json!(schema)["properties"]["b"];
    assert_eq!(
        (&last["required"], &last["properties"]["a"]["type"]),
        (&json!(["b"]), &json!("integer"))
    );
    let text = schema.to_string();
    assert_eq!(text.matches("anyOf").count(), 16);
    assert!(text.rfind(r#""b":{"#) < text.rfind(r#""a":{"#));
}

#[test]
fn openai_takes_10_levels() {
    type Three<T> = One<Vec<One<One<T>>>>;
    type Nine<T> = Three<Three<Three<T>>>;
    let over = Some("openai: 11 levels of nested objects, limit 10");
    verdict::<Nine<One<u8>>>(OpenAi, None);
    verdict::<Nine<One<One<u8>>>>(OpenAi, over);
    verdict::<Nine<One<BTreeMap<u8, u8>>>>(OpenAi, over);
    verdict::<Vec<Nine<(u8, u8)>>>(OpenAi, over);
}

#[test]
fn openai_takes_5000_properties_and_1000_enum_values() {
    // `Ten` nested n deep has 10, 110 and 1,110 properties, and each `Two` adds 2.
    type P110 = Ten<Ten<u8>>;
    type P4446 = Four<Ten<P110>>;
    type P4894 = Two<P4446, Four<P110>>;
    type P4990 = Two<P4894, Eight<Ten<u8>>>;
    type P5000<T> = Two<P4990, Two<Four<u8>, T>>;
    verdict::<P5000<u8>>(OpenAi, None);
    verdict::<P5000<One<u8>>>(OpenAi, Some("openai: 5001 properties, limit 5000"));
    verdict::<Ten<Ten<Ten<Single>>>>(OpenAi, None);
    verdict::<Two<Ten<Ten<Ten<Single>>>, Single>>(
        OpenAi,
        Some("openai: 1001 enum values, limit 1000"),
    );
}

#[test]
fn openai_takes_120000_characters_of_names() {
    #[derive(LlmOutput)]
    struct Long {
        #[serde(rename = "ééééééééééééééééé")]
        a: u8,
        #[serde(rename = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx")]
        b: u8,
        #[serde(rename = "yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy")]
        c: u8,
    }
    // 117,000 in the `Long`s, 2,220 in the `Ten`s, and 780 more.
    type C220 = Ten<Ten<u8>>;
    type C778<T> = Two<Two<C220>, Two<Two<C220, Four<Ten<u8>>>, Two<Ten<u8>, Two<u8, T>>>>;
    type All<T> = Two<Ten<Ten<Ten<Long>>>, C778<T>>;
    verdict::<All<u8>>(OpenAi, None);
    verdict::<All<One<u8>>>(OpenAi, Some("openai: 120001 characters in names"));
}

#[test]
fn recursion() {
    #[derive(LlmOutput)]
    struct Soft {
        next: Option<Box<Soft>>,
        all: Vec<One<Soft>>,
    }
    #[derive(LlmOutput)]
    enum Hard {
        End,
        Not(Box<One<Hard>>),
    }
    verdict::<Soft>(Anthropic, Some("anthropic: `Soft.next` is recursive"));
    verdict::<Hard>(Gemini, Some("gemini: `Hard.Not.a` is recursive through required fields only"));
    verdict::<Soft>(Gemini, None);
    verdict::<Two<Soft, Hard>>(OpenAi, None);
    verdict::<One<One<u8>>>(Anthropic, None);
}

#[test]
fn free_form_values() {
    #[derive(LlmOutput)]
    struct Open {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    verdict::<One<Vec<Value>>>(OpenAi, Some("openai: `One.a[]` is a free-form value"));
    verdict::<One<Option<Value>>>(Anthropic, Some("anthropic: `One.a` is a free-form value"));
    verdict::<One<Value>>(LlamaCpp, Some("llamacpp: `One.a` is a free-form value"));
    verdict::<One<Open>>(OpenAi, Some("openai: `One.a` has a map that is flattened"));
    verdict::<Two<Value, Open>>(Gemini, None);
}
