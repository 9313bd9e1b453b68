//! Runs the tables of cases: a value is found, found with a doubt, or refused.

use llm_extract_text::grounding::{Evidence, Locale, Sought, SoughtKind, Source, Step};

/// `found`, `doubt` or `refused`, and the text of the span.
pub fn outcome(locale: Locale, kind: &str, text: &str, value: &str) -> (&'static str, String) {
    let kind = match kind {
        "text" => SoughtKind::Text,
        "quote" => SoughtKind::Quote,
        "label" => SoughtKind::Label,
        "number" => SoughtKind::Number,
        "date" | "local" | "instant" | "time" => SoughtKind::TextOrDate,
        _ => panic!("{kind}"),
    };
    let sought = Sought { path: vec![Step::Key("it")], value: value.to_owned(), kind };
    match Source::new(text.into()).locale(locale).locate(&[sought]).remove(0) {
        Evidence::Absent => ("refused", String::new()),
        Evidence::Present { span, other_reading } => (
            if other_reading.is_none() { "found" } else { "doubt" },
            text[span.unwrap()].to_owned(),
        ),
    }
}

/// `⏎` is a line break, and `{308}` is U+0308.
fn unescaped(cell: &str) -> String {
    let mut parts = cell.split(['{', '}']);
    let mut text = parts.next().unwrap().to_owned();
    while let (Some(code), Some(rest)) = (parts.next(), parts.next()) {
        text.push(char::from_u32(u32::from_str_radix(code, 16).unwrap()).unwrap());
        text.push_str(rest);
    }
    text.replace('⏎', "\n")
}

fn rows(table: &str) -> impl Iterator<Item = Vec<String>> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split(" ¦ ").map(unescaped).collect())
}

/// What is wrong with a case's outcome, if anything. A file from Windows must give the same.
fn fault(kind: &str, text: &str, value: &str, expected: &str, span: &[String]) -> Option<String> {
    let (got, printed) = outcome(Locale::default(), kind, text, value);
    let from_windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let again = outcome(Locale::default(), kind, &from_windows, value).0;
    let is_right = got == expected || expected == "not found" && got != "found";
    (!is_right || again != got || span.iter().any(|span| *span != printed)).then(|| {
        format!("{value} should be {expected}, and is {got} at {printed:?} ({again} with CRLF)")
    })
}

fn check(table: &str) {
    let describe = |case: Vec<String>| {
        let [kind, text, value, expected, span @ ..] = &case[..] else { panic!("{case:?}") };
        Some(format!("{text:?}: {}", fault(kind, text, value, expected, span)?))
    };
    let faults: Vec<_> = rows(table).filter_map(describe).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_value_is_found_however_it_is_printed() {
    check(include_str!("evidence.txt"));
}

#[test]
fn evidence_is_a_whole_token() {
    check(include_str!("tokens.txt"));
}

#[test]
fn markup_and_raised_digits_are_read_as_a_reader_sees_them() {
    check(include_str!("markup.txt"));
}

#[test]
fn whole_documents_give_right_values_and_no_wrong_ones() {
    let mut faults = Vec::new();
    for document in include_str!("documents.txt").split("\n==== ").skip(1) {
        let (name, rest) = document.split_once('\n').unwrap();
        let (text, cases) = rest.split_once("\n----\n").unwrap();
        for case in rows(cases) {
            let [kind, value, expected, span @ ..] = &case[..] else { panic!("{case:?}") };
            let fault = fault(kind, &unescaped(text), value, expected, span);
            faults.extend(fault.map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn any_text_gives_a_span_of_itself_or_a_refusal() {
    let tables =
        [include_str!("evidence.txt"), include_str!("tokens.txt"), include_str!("markup.txt")];
    let cases: Vec<_> = tables.into_iter().flat_map(rows).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..10_000 {
        let case = random.choice(&cases).unwrap();
        let mut text: Vec<_> = case[1].chars().collect();
        for _ in 0..random.usize(1..4) {
            let other: Vec<_> = random.choice(&cases).unwrap()[1].chars().collect();
            let (at, from) = (random.usize(..=text.len()), random.usize(..other.len()));
            let end = text.len().min(at + random.usize(..2));
            text.splice(at..end, other.into_iter().skip(from).take(random.usize(1..12)));
        }
        let text = String::from_iter(text);
        let (got, printed) = outcome(Locale::default(), &case[0], &text, &case[2]);
        assert_eq!(got == "refused", printed.is_empty(), "{text:?}");
    }
}

#[test]
fn every_place_of_a_value_is_given_in_order() {
    let text = "Tea 3.50\nTel 020 7946 0350\nPie 3,5 and three and a half";
    let spans = Source::new(text.into()).spans("3.5", SoughtKind::Number);
    let printed: Vec<_> = spans.into_iter().map(|span| &text[span]).collect();
    assert_eq!(printed, ["3.50", "3,5", "three and a half"]);
}

#[test]
fn of_equal_values_a_field_takes_the_one_that_has_its_name() {
    let text = "Lamp  9.00\nSubtotal 9.00\nSub total ..... 9.00\nTOTAL:  $9.00\nCash paid 9.00";
    for (name, line) in [("total", 3), ("subtotal", 1), ("subTotal", 2), ("amount_paid", 4)] {
        let (path, value) = (vec![Step::Key(name)], "9".to_owned());
        let found =
            Source::new(text.into()).locate(&[Sought { path, value, kind: SoughtKind::Number }]);
        let Evidence::Present { span: Some(span), .. } = &found[0] else { panic!("{name}") };
        assert_eq!(text[..span.start].matches('\n').count(), line, "{name}");
    }
}

#[test]
fn a_doubt_falls_if_another_field_takes_the_rest_of_the_token() {
    let is_doubted = |text: &str, values: &[(&'static str, SoughtKind)]| {
        let sought = |&(value, kind): &(&'static str, _)| Sought {
            path: vec![Step::Key("it")],
            value: value.to_owned(),
            kind,
        };
        let found = Source::new(text.into()).locate(&values.iter().map(sought).collect::<Vec<_>>());
        let Evidence::Present { other_reading, .. } = &found[0] else { panic!("{text}") };
        other_reading.is_some()
    };
    let (number, text, date) = (SoughtKind::Number, SoughtKind::Text, SoughtKind::TextOrDate);
    for (source, first, second, stays) in [
        ("Bolts 1200 1350 1500", ("1350", number), ("1200", number), false),
        ("2. Oak desk", ("2", number), ("Oak desk", text), false),
        ("Troponin <0.01", ("0.01", number), ("<", text), false),
        // The other field has the same digits, so it shows that they are no number.
        ("1 May 2024, due March 14", ("14", number), ("2024-03-14", date), true),
    ] {
        assert!(is_doubted(source, &[first]), "{source}");
        assert_eq!(is_doubted(source, &[first, second]), stays, "{source}");
    }
}
