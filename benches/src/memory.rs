//! Peak heap use, with the reply and the value included.

use llm_extract::Finish;
use llm_extract_benches::*;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn peak<T>(text: &str, parse: impl FnOnce(&str) -> T) -> (T, f64) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let result = parse(text);
    (result, (HEAP.peak_usage() - before + text.len()) as f64)
}

fn main() {
    let ours = |text: &str| llm_extract::parse::<Invoice>(text, Finish::Stop);
    let replies = [
        ("1 KB", invoice(1_000)),
        ("100 KB", invoice(100_000)),
        ("1 MB", invoice(1_000_000)),
        ("100 KB of long strings", wordy(100_000)),
    ];
    for (label, value) in replies {
        let text = clean(&value);
        let (theirs, base) = peak(&text, |text| serde_json::from_str::<Invoice>(text));
        let (parsed, bytes) = peak(&text, ours);
        assert!(
            theirs.is_ok_and(|theirs| theirs == value)
                && parsed.is_ok_and(|parsed| parsed.value == value)
        );
        println!("{label}: peak memory over serde_json's: {:.2}", bytes / base);
    }
    for piece in FLOODS {
        let (result, bytes) = peak(&flood(piece, 10_000_000), ours);
        assert!(result.is_err());
        println!("10 MB of {piece:?}: {:.0} MB", bytes / 1e6);
    }
}
