//! The four ratios that the parser is held to, each at 1 KB, 100 KB and 1 MB.
//!
//! A parse is compared with `serde_json`'s typed parse of the clean reply, and a stream with our own
//! parse of it. With the arguments `JOB BYTES TIMES`, one job is run untimed, for a profiler.

use std::hint::black_box;

use llm_extract::{Finish, parse};
use llm_extract_benches::*;

struct Job {
    name: &'static str,
    /// Makes its reply from the clean one.
    reply: fn(&str) -> String,
    read: fn(&str) -> Invoice,
}

fn ours(text: &str) -> Invoice {
    let parsed = parse(text, Finish::Stop).expect("a value");
    assert!(parsed.doubts.is_empty());
    parsed.value
}

const SERDE: Job = Job {
    name: "serde_json",
    reply: str::to_owned,
    read: |text| serde_json::from_str(text).expect("a value"),
};
const CLEAN: Job = Job { name: "clean", reply: str::to_owned, read: ours };

/// Each job, the job that it is compared with, and the most that their ratio may be.
const TARGETS: [(Job, Job, f64); 4] = [
    (CLEAN, SERDE, 1.05),
    (Job { name: "fenced", reply: fenced, read: ours }, SERDE, 1.2),
    (Job { name: "repaired", reply: with_bare_keys, read: ours }, SERDE, 1.5),
    (Job { name: "stream", reply: str::to_owned, read: streamed }, CLEAN, 5.0),
];

impl Job {
    /// The job on an invoice of about `bytes`. Its result is checked once, before any timing.
    fn at(&self, bytes: usize) -> impl Fn() {
        let expected = invoice(bytes);
        let (reply, read) = ((self.reply)(&clean(&expected)), self.read);
        assert_eq!(read(&reply), expected);
        move || drop(black_box(read(black_box(&reply))))
    }
}

#[inline(never)]
fn profiled(job: &dyn Fn(), times: usize) {
    (0..times).for_each(|_| job());
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if let [name, bytes, times] = arguments.as_slice() {
        let mut jobs = TARGETS.iter().flat_map(|(job, base, _)| [job, base]);
        let job = jobs.find(|job| job.name == name).expect("the name of a job");
        let number = |text: &str| text.parse().expect("a number");
        return profiled(&job.at(number(bytes)), number(times));
    }
    println!("| Reply | Over | 1 KB | 100 KB | 1 MB | At most |\n|---|---|---|---|---|---|");
    for (job, base, most) in TARGETS {
        let ratios = [1_000, 100_000, 1_000_000].map(|bytes| {
            let times = race(&[&job.at(bytes), &base.at(bytes)]);
            format!("{:.2}", times[0] / times[1])
        });
        println!("| {} | {} | {} | {most} |", job.name, base.name, ratios.join(" | "));
    }
}
