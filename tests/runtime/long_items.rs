//! An item that is longer than a chunk.

use llm_extract::{Extractor, Finish, LlmOutput, Reply, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

const TEXT: &str = include_str!("layouts/long-order.txt");

#[derive(Debug, LlmOutput)]
struct Shipment {
    id: Option<String>,
    parts: Vec<String>,
}

#[derive(Debug, LlmOutput)]
struct Shipments {
    orders: Vec<Shipment>,
}

/// What a model does with an order that began before its document.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    SkipsIt,
    GivesTheNewParts,
    GivesThePartsWithNoId,
    GivesAllThatItSees,
}

fn orders(request: &Request, habit: Habit) -> Value {
    let mut orders: Vec<(Option<String>, Vec<String>, &str)> = Vec::new();
    let mut is_continued = false;
    for name in ["context-before", "document", "context-after"] {
        for line in block(request, name).lines() {
            if let Some(id) = line.strip_prefix("## Order ") {
                orders.push((Some(id.to_owned()), Vec::new(), name));
            } else if let Some((part, order)) = line.strip_prefix("- part ").zip(orders.last_mut())
            {
                if name == "document" && order.2 == "context-before" {
                    is_continued = true;
                }
                if name != "context-before" || habit == Habit::GivesAllThatItSees {
                    order.1.push(part.split(',').next().unwrap().to_owned());
                }
            }
        }
    }
    let open = orders.iter().rposition(|order| order.2 == "context-before");
    let open = open.filter(|_| is_continued && habit != Habit::SkipsIt);
    if let Some(open) = open.filter(|_| habit == Habit::GivesThePartsWithNoId) {
        orders[open].0 = None;
    }
    let given =
        orders.iter().enumerate().filter(|(at, it)| it.2 == "document" || Some(*at) == open);
    given.map(|(_, (id, parts, _))| json!({"id": id, "parts": parts})).collect()
}

#[track_caller]
fn assert_whole(orders: &[Shipment], case: &str) {
    let ids: Vec<_> = orders.iter().map(|order| order.id.as_deref().unwrap_or("none")).collect();
    assert_eq!(ids, ["A0", "A1", "A2"], "{case}");
    for (n, (order, count)) in orders.iter().zip([5, 300, 5]).enumerate() {
        assert_eq!(
            order.parts,
            Vec::from_iter((0..count).map(|it| format!("P{n}-{it}"))),
            "{case}"
        );
    }
}

#[test]
fn it_comes_whole_and_once_whatever_the_model_does_with_its_rest() {
    use Habit::*;
    for habit in [SkipsIt, GivesTheNewParts, GivesThePartsWithNoId, GivesAllThatItSees] {
        let lister =
            Extractor::new(model(move |request| Ok(stop(orders(request, habit).to_string()))));
        for chars in [12_000, 4_000] {
            let list = lister.extract_list::<Shipment>(TEXT).chunk_chars(chars).blocking();
            let case = format!("{habit:?} in chunks of {chars}");
            assert_whole(&list.expect(&case).value, &case);
        }
        let reply = move |request: &Request| {
            Ok(stop(json!({"orders": orders(request, habit)}).to_string()))
        };
        let long = Extractor::new(model(reply)).extract_long::<Shipments>(TEXT).blocking();
        assert_whole(&long.unwrap().value.orders, &format!("{habit:?} in one value"));
    }
}

#[test]
fn it_is_doubted_if_it_cannot_be_read_whole() {
    let extractor = Extractor::new(model(|request| {
        let finish = if document(request).len() > 13_000 { Finish::Length } else { Finish::Stop };
        Ok(Reply::new(orders(request, Habit::SkipsIt).to_string(), finish))
    }));
    let failure = extractor.extract_list::<Shipment>(TEXT).blocking().unwrap_err();
    let doubts: Vec<_> = failure.doubts().iter().map(|it| (it.path(), it.code())).collect();
    assert!(failure.code() == "doubted" && doubts.contains(&("[1]", "not_covered")), "{failure:#}");
}
