//! Seeded properties of the parsers, over random values and random damage.

use fastrand::Rng;
use llm_extract::{Finish, StreamParser, parse, parse_strict};
use serde_json::{Value, json};

use crate::corpus::outcome;
use crate::targets::{Action, Invoice, Label};

/// Pieces that mean something to the parser.
const PIECES: [&str; 54] = [
    "<",
    "analysis",
    "assistantfinal",
    "<function=f>",
    "<mm:think>",
    "<|channel|>",
    "\"",
    "'",
    "“",
    "”",
    "‘",
    "’",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "，",
    "：",
    "｛",
    " ",
    "\n",
    "\t",
    "\u{a0}",
    "\u{feff}",
    "//",
    "/*",
    "*/",
    "#",
    "```",
    "<think>",
    "</think>",
    "True",
    "null",
    "a",
    "n",
    "u",
    "_",
    "é",
    "😀",
    "1",
    "0",
    "-",
    ".",
    "e",
    "...",
    "\\u00",
    "\\ud83d",
    "billing",
    "\"type\"",
    "\"lines\"",
    "\"a\":",
];

fn text(random: &mut Rng, most: usize) -> String {
    (0..random.usize(..most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(..) >> random.u32(..64)),
        3 => json!(f64::from(random.i32(..)) / 64.0),
        4 | 5 => json!(text(random, 6)),
        _ => container(random, depth - 1),
    }
}

fn container(random: &mut Rng, depth: usize) -> Value {
    let len = random.usize(..5);
    match random.bool() {
        true => (0..len).map(|_| value(random, depth)).collect(),
        false => (0..len)
            .map(|index| (format!("k{index}{}", text(random, 2)), value(random, depth)))
            .collect(),
    }
}

/// Writes values with every kind of damage that the parser is meant to mend.
struct Damager<'a> {
    random: &'a mut Rng,
    out: String,
}

impl Damager<'_> {
    fn pick(&mut self, usual: &str, others: &[&str]) {
        let damaged = self.random.u8(..5) == 0;
        self.out += if damaged { others[self.random.usize(..others.len())] } else { usual };
    }

    /// A comment at the edge of a list may stand for items, so only objects get them.
    fn gap(&mut self, in_object: bool) {
        let gaps =
            [" ", "\r\n", "\u{a0}", "\u{200b}", " /* a } note */ ", " // a ] note\n", " # note\n"];
        self.pick("", if in_object { &gaps } else { &gaps[..4] });
    }

    fn string(&mut self, text: &str) {
        let (open, close) =
            [('"', '"'), ('"', '"'), ('\'', '\''), ('“', '”')][self.random.usize(..4)];
        self.out.push(open);
        for c in text.chars() {
            match c {
                '\\' => self.out += "\\\\",
                '\n' => self.pick("\\n", &["\n"]),
                c if c == open || c == close || c == '"' => {
                    self.out += &format!("\\u{:04x}", c as u32)
                }
                c => self.out.push(c),
            }
        }
        self.out.push(close);
    }

    fn sequence<T>(
        &mut self,
        brackets: [&str; 2],
        items: impl Iterator<Item = T>,
        write: fn(&mut Self, T),
    ) {
        self.out += brackets[0];
        for (index, item) in items.enumerate() {
            if index == 0 {
                self.pick("", &[","])
            } else {
                self.pick(", ", &[",,", "，", "\n"])
            }
            self.gap(brackets[0] == "{");
            write(self, item);
            self.gap(brackets[0] == "{");
        }
        self.pick("", &[","]);
        self.out += brackets[1];
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.pick("null", &["None"]),
            Value::Bool(true) => self.pick("true", &["True"]),
            Value::Bool(false) => self.pick("false", &["False"]),
            Value::Number(number) => self.out += &number.to_string(),
            Value::String(text) => self.string(text),
            Value::Array(items) => self.sequence(["[", "]"], items.iter(), Self::value),
            Value::Object(entries) => {
                self.sequence(["{", "}"], entries.iter(), |this, (key, value)| {
                    match key.chars().all(char::is_alphanumeric) && this.random.bool() {
                        true => this.out += key,
                        false => this.string(key),
                    }
                    this.pick(": ", &[":", "：", " : "]);
                    this.value(value);
                })
            }
        }
    }
}

fn damaged(random: &mut Rng, value: &Value) -> String {
    let mut damager = Damager { random, out: String::new() };
    damager.pick("", &["Sure!\n", "```json\n", "<think>{\"draft\": 1}</think>\n", "\u{feff}"]);
    damager.value(value);
    damager.pick("", &["\n```", "\nAnything else?", "<|im_end|>"]);
    damager.out
}

#[test]
fn valid_json_reads_as_with_serde_json_and_logs_no_repair() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        let value = value(&mut random, 3);
        let text = if random.bool() { value.to_string() } else { format!(" {value:#}\n") };
        let expected: Value = serde_json::from_str(&text).unwrap();
        let parsed = parse::<Value>(&text, Finish::Stop).unwrap_or_else(|e| panic!("{text}: {e}"));
        assert_eq!((&parsed.value, parsed.repairs.len()), (&expected, 0), "{text}");
        assert_eq!(parse_strict::<Value>(&text).unwrap(), expected, "{text}");
    }
}

/// The strings hold every piece that a repair looks for, so this also shows that they survive.
#[test]
fn a_damaged_value_is_recovered_exactly_or_not_at_all() {
    let (mut random, mut recovered) = (Rng::with_seed(2), 0);
    for _ in 0..4000 {
        let value = container(&mut random, 2);
        let text = damaged(&mut random, &value);
        if let Ok(parsed) = parse::<Value>(&text, Finish::Stop) {
            assert_eq!(
                parsed.value,
                serde_json::from_str::<Value>(&value.to_string()).unwrap(),
                "{text}"
            );
            recovered += 1;
        }
    }
    assert!(recovered > 3900, "only {recovered} of 4000 were recovered");
}

#[test]
fn no_proper_prefix_of_an_object_or_list_gives_a_value() {
    let mut random = Rng::with_seed(3);
    for round in 0..400 {
        let value = container(&mut random, 2);
        let mut damager = Damager { random: &mut random, out: String::new() };
        damager.value(&value);
        let text = if round % 2 == 0 { value.to_string() } else { damager.out };
        for (cut, _) in text.char_indices() {
            for finish in [Finish::Stop, Finish::Unknown] {
                let result = parse::<Value>(&text[..cut], finish);
                assert!(result.is_err(), "{:?} gave {result:?}", &text[..cut]);
            }
        }
    }
}

#[test]
fn any_text_ends_in_a_value_or_a_failure_and_streams_agree() {
    fn check<T: llm_extract::LlmOutput + serde::Serialize>(text: &str) {
        let whole = parse::<T>(text, Finish::Stop);
        if let Err(failure) = &whole {
            assert!(
                failure.issues().iter().all(|issue| text.get(issue.span.clone()).is_some()),
                "{text:?}"
            );
            assert!(!failure.report().contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        }
        let mut stream = StreamParser::<T>::new();
        text.split_inclusive(|_| true).for_each(|piece| stream.push(piece));
        assert_eq!(outcome(stream.finish(Finish::Stop)), outcome(whole), "{text:?}");
    }
    let mut random = Rng::with_seed(4);
    for _ in 0..3000 {
        let text = ["", "{", "[", "{\"a\": ", "[\""][random.usize(..5)].to_owned()
            + &text(&mut random, 14);
        assert_eq!(parse_strict::<Value>(&text).ok(), serde_json::from_str(&text).ok(), "{text:?}");
        check::<Value>(&text);
        check::<Invoice>(&text);
        check::<Vec<Action>>(&text);
        check::<Label>(&text);
        check::<f64>(&text);
    }
}

/// Reads the texts of JSONTestSuite that every parser must accept, if a copy is named.
#[test]
#[ignore = "needs JSON_TEST_SUITE, a JSON Lines file with a `name` and a `text` on each line"]
fn the_json_test_suite_reads_as_with_serde_json() {
    let lines = std::fs::read_to_string(std::env::var("JSON_TEST_SUITE").unwrap()).unwrap();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (name, text) = (case["name"].as_str().unwrap(), case["text"].as_str().unwrap());
        let expected = match name.trim_end_matches(".json").ends_with("duplicated_key") {
            true => Err("ambiguous"),
            false => Ok(serde_json::from_str::<Value>(text).unwrap()),
        };
        assert_eq!(parse_strict::<Value>(text).map_err(|e| e.code()), expected, "{name}");
        assert_eq!(
            parse(text, Finish::Stop).map(|p| p.value).map_err(|e| e.code()),
            expected,
            "{name}"
        );
    }
    assert_eq!(lines.lines().count(), 95);
}

#[test]
fn a_float_is_the_nearest_to_its_digits() {
    let mut random = Rng::with_seed(8);
    for _ in 0..20_000 {
        let fraction: String = (0..random.usize(1..14)).map(|_| random.digit(10)).collect();
        let text = format!("{}.{fraction}", random.u32(..) >> random.u32(..32));
        let nearest = text.parse::<f64>().unwrap();
        assert_eq!(parse_strict::<f64>(&text).unwrap(), nearest, "{text}");
        assert_eq!(parse_strict::<Value>(&text).unwrap().as_f64(), Some(nearest), "{text}");
    }
}
