//! The expansion assumes nothing about the names around it.

#![no_implicit_prelude]
#![expect(dead_code, non_camel_case_types)]

use ::llm_extract as renamed;

struct Option;
struct Result;
struct Some;
struct Vec;
struct u64;

fn any(_: &Shadowed<bool>) -> ::core::result::Result<(), &'static str> {
    ::core::result::Result::Ok(())
}

#[derive(renamed::LlmOutput)]
#[llm(crate = "renamed", check(openai))]
#[serde(tag = "t")]
enum Kind {
    A {
        #[validate(length(min = 1), email, regex(pattern = "a"), contains(pattern = "@"))]
        #[llm(grounded, example = "a@example.com")]
        text: ::std::string::String,
    },
}

#[derive(renamed::LlmOutput)]
#[llm(crate = "renamed", partial)]
struct Shadowed<T> {
    #[validate(range(min = -1), must_match(other = size))]
    #[serde(default)]
    size: i8,
    #[serde(flatten)]
    kind: Kind,
    #[validate(required)]
    value: ::core::option::Option<T>,
}

#[derive(renamed::LlmOutput)]
#[llm(crate = "renamed", rule = |_| ::core::result::Result::Ok(()))]
struct Outer(#[validate(custom(function = any), nested)] Shadowed<bool>);

renamed::assert_schema!(Shadowed<bool>, anthropic);

#[test]
fn it_works_without_the_prelude() {
    let outer =
        renamed::parse_strict::<Outer>(r#"{"t": "A", "text": "a@example.com", "value": true}"#);
    ::core::assert!(outer.is_ok_and(|outer| outer.0.value.is_some()));
}
