//! The time that learning adds to an extraction: `cargo bench --bench learning`.
//!
//! The model answers at once, so all that is timed is the library's own work.

use std::time::{Duration, Instant};

use fastrand::Rng;
use llm_extract::{Extractor, Finish, Labelled, LlmOutput, Reply, providers};
use serde::Serialize;

#[derive(Serialize, LlmOutput)]
struct Receipt {
    shop: String,
    date: String,
    total: String,
    paid: bool,
}

/// A receipt of about 120 words, from a vocabulary of 5,000.
fn receipt(seed: u64) -> (String, Receipt) {
    let mut rng = Rng::with_seed(seed);
    let word = |rng: &mut Rng| {
        let mut letters = Rng::with_seed((5000.0 * rng.f64().powi(3)) as u64);
        (0..letters.usize(3..9)).map(|_| letters.uppercase()).collect::<String>()
    };
    let amount = |rng: &mut Rng| format!("{}.{:02}", rng.u32(1..500), rng.u32(..100));
    let shop = format!("{} {} LTD", word(&mut rng), word(&mut rng));
    let date = format!("{}/{}/2024", rng.u32(13..29), rng.u32(1..13));
    let (total, paid) = (amount(&mut rng), rng.bool());
    let line = |_| {
        format!("{} {}  {}  {}\n", word(&mut rng), word(&mut rng), rng.u32(1..5), amount(&mut rng))
    };
    let (lines, state) =
        ((0..27).map(line).collect::<String>(), if paid { "SETTLED" } else { "DUE" });
    let text = format!("{shop}\nDATE {date}\n{lines}TOTAL {total}\nCASH 500.00\n{state}");
    (text, Receipt { shop, date, total, paid })
}

fn time(extractor: &Extractor, text: &str) -> Duration {
    let start = Instant::now();
    extractor.extract::<Receipt>(text).blocking().expect("the reply is valid");
    start.elapsed()
}

fn median(extractor: &Extractor, text: &str) -> Duration {
    let mut times: Vec<_> = (0..101).map(|_| time(extractor, text)).collect();
    times.sort();
    times[50]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (text, value) = receipt(u64::MAX);
    let reply = Reply::new(serde_json::to_string(&value)?, Finish::Stop);
    let plain = Extractor::new(providers::from_fn(move |_| std::future::ready(Ok(reply.clone()))));
    println!("no learning: {:.2?} a document", median(&plain, &text));
    let mut fits = Vec::new();
    for count in [100, 1_000, 10_000] {
        let mut labelled = Labelled::new();
        for (id, (text, value)) in (0..count).map(receipt).enumerate() {
            labelled.add(id, &text, &value)?;
        }
        let taught = plain.clone().learn_from(labelled);
        let fit = time(&taught, &text);
        println!(
            "{count} checked: {fit:.2?} to fit, then {:.2?} a document",
            median(&taught, &text)
        );
        fits.push(fit);
    }
    println!(
        "fitting on 10,000 takes {:.1} times as long as on 1,000",
        fits[2].div_duration_f64(fits[1])
    );
    Ok(())
}
