//! What reaches traces and metrics.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Once};

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, Finish, ModelError, ModelErrorKind, Rejection, Reply};
use metrics::atomics::AtomicU64;
use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::fixtures::*;

thread_local!(static LOG: RefCell<String> = const { RefCell::new(String::new()) });

struct ThreadLog;

impl io::Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.push_str(&String::from_utf8_lossy(bytes)));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Counters(RefCell<BTreeMap<String, Arc<AtomicU64>>>);

impl Recorder for Counters {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        let labels: String =
            key.labels().map(|it| format!(" {}={}", it.key(), it.value())).collect();
        let mut counters = self.0.borrow_mut();
        Counter::from_arc(counters.entry(format!("{}{labels}", key.name())).or_default().clone())
    }

    fn register_gauge(&self, key: &Key, _: &Metadata<'_>) -> Gauge {
        panic!("unexpected gauge {key}")
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        panic!("unexpected histogram {key}")
    }
}

/// The log, and the counters one to a line, of what `work` does on this thread.
fn observe(work: impl FnOnce()) -> (String, String) {
    // A global subscriber, since other tests' threads race with a scoped one for the call sites.
    static SUBSCRIBE: Once = Once::new();
    SUBSCRIBE.call_once(|| {
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
        log.with_span_events(FmtSpan::CLOSE).with_writer(|| ThreadLog).init();
    });
    let counters = Counters::default();
    LOG.take();
    metrics::with_local_recorder(&counters, work);
    let counters = counters.0.into_inner().into_iter();
    let lines = counters.map(|(name, count)| format!("{name} {}\n", count.load(Ordering::SeqCst)));
    (LOG.take(), lines.collect())
}

#[test]
fn spans_have_the_genai_names_and_counters_add_up() {
    let damaged = GOOD.replace('}', ",}");
    let model = Scripted::default().then(stop(MISMATCH)).then(stop(damaged));
    let extractor = Extractor::new(model).caller("shop").max_output_tokens(99);
    let (log, counters) = observe(|| {
        extractor.extract::<Order>(TEXT).blocking().unwrap();
        extractor.extract::<Order>(TEXT).blocking().unwrap_err();
    });
    for field in [
        r#"otel.name="chat model""#,
        r#"gen_ai.operation.name="chat""#,
        r#"gen_ai.provider.name="scripted""#,
        r#"gen_ai.response.finish_reasons=["stop"]"#,
        r#"error.type="mismatch""#,
        "gen_ai.request.max_tokens=99",
        "gen_ai.usage.input_tokens=100",
    ] {
        assert!(log.contains(field), "{field} in {log}");
    }
    for (name, rest) in [
        ("extractions", "2"),
        ("failures", "code=provider 1"),
        ("calls", "model=scripted/model outcome=mismatch 1"),
        ("calls", "model=scripted/model outcome=ok 1"),
        ("reasks", "model=scripted/model 1"),
        ("requests", "model=scripted/model 3"),
        ("tokens", "model=scripted/model kind=input 200"),
        ("repaired", "1"),
        ("repairs", "kind=trailing_comma 1"),
    ] {
        let line = format!("llm_extract_{name}_total type=Order caller=shop {rest}\n");
        assert!(counters.contains(&line), "{line} in {counters}");
    }
}

#[test]
fn doubts_are_counted_by_code() {
    let other = Scripted::new([r#"{"item": "nut", "quantity": 9}"#]);
    let extractor = Extractor::new(Scripted::new([GOOD])).second_opinion(other);
    let (log, counters) = observe(|| drop(extractor.extract::<Order>(TEXT).blocking().unwrap()));
    assert!(log.contains("llm_extract.doubts=2"), "{log}");
    for (name, rest) in [("doubted", "1"), ("doubts", "code=disagreement 2")] {
        let line = format!("llm_extract_{name}_total type=Order caller=default {rest}\n");
        assert!(counters.contains(&line), "{line} in {counters}");
    }
}

#[test]
fn no_text_reaches_a_log_or_a_metric_unless_the_user_opts_in() {
    for opt_in in [false, true] {
        let echo = |kind| ModelError::new(kind, "cannot read SECRET-error");
        let first = Scripted::default()
            .then_fail(echo(ModelErrorKind::SchemaRefused))
            .then(Reply::new("[\"SECRET-cut", Finish::Length))
            .then(stop(r#"[{"SECRET-key": 1}]"#))
            .then_fail(echo(ModelErrorKind::Api));
        let second = Scripted::new([r#"[{"code": "SECRET-a", "SECRET-key": null}]"#, "[]"]);
        let extractor = Extractor::new(first).fallback(second).instructions("SECRET-instructions");
        let (log, counters) = observe(|| {
            let list =
                extractor.record_content(opt_in).extract_list::<Fact>("SECRET-a\n\nSECRET-b");
            let list = list.rule(|_| Err(Rejection::new("SECRET-code", "SECRET-message")));
            assert_eq!(summary(&list.blocking()), ("rejected", 4));
        });
        for event in ["stepped down", "split a chunk", "trying the fallback"] {
            assert!(log.contains(event), "{event} in {log}");
        }
        assert!(counters.contains("splits_total") && !counters.contains("SECRET"), "{counters}");
        assert_eq!(log.contains("SECRET"), opt_in, "{log}");
        assert_eq!(log.contains("SECRET-b") && log.contains("SECRET-cut"), opt_in);
    }
}

#[test]
fn the_released_metrics_keep_their_names_and_labels() {
    let first = Scripted::default()
        .then_fail(error(ModelErrorKind::SchemaRefused))
        .then(Reply::new("[", Finish::Length))
        .then_fail(error(ModelErrorKind::Api));
    let second = Scripted::new([r#"[{"code": "a"},]"#, "[]"]);
    let (_, counters) = observe(|| {
        let extractor = Extractor::new(first).fallback(second);
        extractor.extract_list::<Fact>("a\n\nb").blocking().unwrap();
        extractor.extract::<Fact>("").blocking().unwrap_err();
    });
    let without_values = |line: &str| {
        let labels = line.split(' ').filter_map(|label| Some(label.split_once('=')?.0));
        line.split(' ').take(1).chain(labels).collect::<Vec<_>>().join(" ")
    };
    let series: Vec<_> = counters.lines().map(without_values).collect();
    for released in [
        "llm_extract_extractions_total type caller",
        "llm_extract_failures_total type caller code",
        "llm_extract_calls_total type caller model outcome",
        "llm_extract_reasks_total type caller model",
        "llm_extract_requests_total type caller model",
        "llm_extract_tokens_total type caller model kind",
        "llm_extract_repaired_total type caller",
        "llm_extract_repairs_total type caller kind",
        "llm_extract_step_downs_total type caller model",
        "llm_extract_fallbacks_total type caller code",
        "llm_extract_splits_total type caller code",
    ] {
        assert!(series.iter().any(|it| it == released), "{released} in {counters}");
    }
}
