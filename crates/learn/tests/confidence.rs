//! The judge, on seeded receipts.

use fastrand::Rng;
use llm_extract_learn::confidence::{Content, Document, Entry, Judge};
use llm_extract_learn::hash;

struct Receipt {
    text: String,
    shop: String,
    total: String,
    cash: String,
    table: Option<String>,
    items: Vec<(String, String)>,
    is_paid: bool,
}

fn receipt(rng: &mut Rng) -> Receipt {
    let word = |rng: &mut Rng| (0..rng.usize(5..9)).map(|_| rng.uppercase()).collect::<String>();
    let amount = |rng: &mut Rng| format!("{}.{:02}", rng.u32(10..900), rng.u32(..100));
    let (shop, total, cash) = (format!("{} {}", word(rng), word(rng)), amount(rng), amount(rng));
    let (table, is_paid) = (rng.bool().then(|| word(rng)), rng.bool());
    let items: Vec<_> = (0..rng.usize(2..5)).map(|_| (word(rng), amount(rng))).collect();
    let mut lines = vec![shop.clone(), format!("Tel {}", rng.u32(100_000..999_999))];
    lines.extend(table.iter().map(|table| format!("Table: {table}")));
    lines.extend(items.iter().map(|(name, price)| format!("1 x {name}  {price}")));
    lines.extend([format!("Total {total}"), format!("Cash {cash}")]);
    lines.push(if is_paid { "Settled, thank you" } else { "Still outstanding" }.to_owned());
    Receipt { text: lines.join("\n"), shop, total, cash, table, items, is_paid }
}

impl Receipt {
    fn entries(&self) -> Vec<Entry> {
        let entry = |field: &str, item, value: Option<&str>| {
            let content = value.map_or(Content::Empty, |value| Content::Value {
                hash: hash(value),
                places: self
                    .text
                    .match_indices(value)
                    .map(|(at, _)| at..at + value.len())
                    .collect(),
            });
            Entry { field: field.to_owned(), item, content }
        };
        let mut entries = vec![
            entry("shop", None, Some(&self.shop)),
            entry("total", None, Some(&self.total)),
            entry("table", None, self.table.as_deref()),
            entry("paid", None, Some(&self.is_paid.to_string())),
            Entry { field: "items".to_owned(), item: None, content: Content::List },
        ];
        for (item, (name, price)) in self.items.iter().enumerate() {
            entries.push(entry("items[].name", Some(item), Some(name)));
            entries.push(entry("items[].price", Some(item), Some(price)));
        }
        entries
    }

    fn document(&self) -> Document {
        Document::new(&self.text, self.entries())
    }
}

fn judge(count: usize) -> Judge {
    let mut rng = Rng::with_seed(1);
    let checked: Vec<_> = (0..count).map(|_| receipt(&mut rng).document()).collect();
    Judge::fit(&checked.iter().collect::<Vec<_>>())
}

#[test]
fn right_values_are_likely_and_each_kind_of_mistake_is_unlikely() {
    type Mistake = (&'static str, usize, fn(&mut Receipt));
    let mistakes: [Mistake; 11] = [
        ("cut short", 0, |it| it.shop.truncate(it.shop.find(' ').unwrap())),
        ("run over", 0, |it| it.shop += "\nTel"),
        ("another amount", 1, |it| it.total = it.cash.clone()),
        ("invented", 1, |it| it.total = "7.77777".to_owned()),
        ("left out", 2, |it| it.table = None),
        ("another field's", 2, |it| it.table = Some(it.items[0].0.clone())),
        ("the other class", 3, |it| it.is_paid ^= true),
        ("an item missing", 4, |it| drop(it.items.pop())),
        ("no item", 5, |it| it.items[0] = ("Cash".to_owned(), it.cash.clone())),
        ("another row's", 6, |it| it.items[0].1 = it.items[1].1.clone()),
        ("an item twice", 7, |it| it.items[1] = it.items[0].clone()),
    ];
    let judge = judge(40);
    for seed in 100..110 {
        let right = || receipt(&mut Rng::with_seed(seed));
        let odds = judge.log_odds(&right().document());
        assert!(odds.iter().all(|&it| it > 2.0), "{odds:.1?}");
        for (name, entry, make) in mistakes {
            let mut wrong = right();
            make(&mut wrong);
            let odds = judge.log_odds(&wrong.document())[entry];
            assert!(
                odds < 0.0 || (name == "left out" && right().table.is_none()),
                "{name}: {odds}"
            );
        }
    }
}

#[test]
fn with_little_to_learn_from_nothing_is_certain() {
    let right = receipt(&mut Rng::with_seed(2));
    for count in 0..3 {
        for text in [&right.text[..], "", "€"] {
            let odds = judge(count).log_odds(&Document::new(text, right.entries()));
            assert!(odds.iter().all(|it| it.abs() < 5.0), "{count}: {odds:.1?}");
        }
    }
}

#[test]
fn any_text_with_any_entries_gives_finite_odds() {
    let mut rng = Rng::with_seed(3);
    let mut document = |longest| {
        let pieces = ["a", "É", "7", "1.5", "東", "\u{301}", " ", " ", " ", " ", " ", "-", "\u{c}"];
        let pieces = &pieces[..rng.usize(10..=pieces.len())];
        let text: String =
            (0..rng.usize(..longest)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = text.replacen(' ', "\n", 2);
        let entry = |_| {
            let place = |_| (rng.usize(..=text.len()), rng.usize(..20));
            let places =
                (0..3).map(place).map(|(start, length)| start..start + length).collect::<Vec<_>>();
            let value =
                Content::Value { hash: rng.u64(1..4), places: places[rng.usize(..=3)..].to_vec() };
            let content =
                rng.choice([value.clone(), value, Content::Empty, Content::List]).unwrap();
            let field = rng.choice(["", "a", "a[]", "a[].b"]).unwrap().to_owned();
            Entry { field, item: rng.bool().then(|| rng.usize(..2)), content }
        };
        Document::new(&text, (0..6).map(entry).collect())
    };
    for longest in [3, 30, 300].repeat(10).into_iter().chain([9000]) {
        let checked = [0; 3].map(|_| document(longest));
        let odds = Judge::fit(&checked.each_ref()).log_odds(&document(longest));
        assert!(odds.iter().all(|it| it.is_finite()), "{odds:?}");
    }
}
