//! Numbered receipts, and a model that reads them.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use llm_extract::{Finish, Labelled, LlmOutput, Model, ModelInfo, Reply, Request, providers};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, LlmOutput)]
pub struct Receipt {
    pub shop: String,
    pub total: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    pub paid: bool,
    pub kind: Kind,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, LlmOutput)]
pub enum Kind {
    Food,
    Hardware,
}

#[derive(Clone, Debug, PartialEq, Serialize, LlmOutput)]
pub struct Item {
    pub name: String,
    pub price: f64,
}

/// The cash on every receipt.
pub const CASH: f64 = 999.0;

fn name(number: u32) -> String {
    let letter = |place| char::from(b'a' + (number * 7919 / 26_u32.pow(place) % 26) as u8);
    format!("Q{}", (0..5).map(letter).collect::<String>())
}

pub fn receipt(number: u32) -> Receipt {
    let item =
        |row| Item { name: name(10 * number + row), price: f64::from(3 * number + row) + 0.25 };
    Receipt {
        shop: format!("{} Stores", name(10 * number)),
        total: f64::from(9 * number) + 20.5,
        table: number.is_multiple_of(2).then(|| name(10 * number + 9)),
        paid: number % 4 < 2,
        kind: if number.is_multiple_of(3) { Kind::Food } else { Kind::Hardware },
        items: (1..=2).map(item).collect(),
    }
}

pub fn text(number: u32) -> String {
    let Receipt { shop, total, table, paid, kind, items } = receipt(number);
    let kind = if kind == Kind::Food { "Bakery and deli" } else { "Nails, tools" };
    let table = table.map_or(String::new(), |table| format!("Table: {table}\n"));
    let items: String =
        items.iter().map(|it| format!("* {}  {:.2}\n", it.name, it.price)).collect();
    let paid = if paid { "Settled, thank you" } else { "Still outstanding" };
    format!(
        "{shop}\n{kind}\nBill #{number};\n{table}{items}Total {total:.2}\nCash {CASH:.2}\n{paid}"
    )
}

pub fn labelled(numbers: Range<u32>) -> Labelled {
    let mut labelled = Labelled::new();
    numbers.for_each(|number| labelled.add(number, &text(number), &receipt(number)).unwrap());
    labelled
}

/// The number of each receipt in a request. The last is the one that is asked about.
pub fn numbers_in(request: &Request) -> Vec<u32> {
    let number = |text: String| text.split_once('#')?.1.split_once(';')?.0.parse().ok();
    request.messages.iter().filter_map(|message| number(message.text())).collect()
}

pub type Requests = Arc<Mutex<Vec<Request>>>;

pub fn replying<F>(name: &str, reply: F) -> (impl Model + use<F>, Requests)
where
    F: Fn(u32) -> Reply + Send + Sync + 'static,
{
    let (requests, info) = (Requests::default(), ModelInfo::new("test", name));
    let seen = requests.clone();
    let model = providers::from_fn(move |request: Request| {
        let reply = reply(numbers_in(&request).pop().unwrap_or(0));
        seen.lock().unwrap().push(request);
        std::future::ready(Ok(reply))
    });
    (model.with_info(info), requests)
}

/// A model that reads each receipt rightly, and then makes `mistake` in it.
pub fn model(mistake: fn(u32, &mut Receipt)) -> (impl Model, Requests) {
    replying("reader", move |number| {
        let mut value = receipt(number);
        mistake(number, &mut value);
        Reply::new(serde_json::to_string(&value).unwrap(), Finish::Stop)
    })
}

pub fn no_mistake(_: u32, _: &mut Receipt) {}
