//! Where a text may be cut, and where it is cut first.

use llm_extract_text::chunk::Units;

use crate::{chunks, found};

fn units(text: &str) -> Vec<String> {
    chunks(text, 1, |_| true)
}

#[test]
fn a_text_is_cut_only_between_sentences_and_rows() {
    // `¦` marks each place where a cut is allowed.
    for (name, marked) in [
        ("sentences", "It rained. ¦Did it? ¦\"Yes!\" ¦We left."),
        ("abbreviations", "Dr. J. Smith paid approx. 3.50 for No. 5, e.g. Tea. ¦He left."),
        ("a small letter", "It was 5 lbs. of tea. ¦He left."),
        ("no capitals", "we saw dr. smith. ¦he left."),
        ("a numbered line", "1. Mix the flour. ¦Wait.\n¦2. Bake it."),
        ("paragraphs", "A heading\n\n¦No full stop\n \n\n¦The end"),
        ("wrapped prose", "The first sentence runs\nover a line. ¦So does the\nsecond one."),
        ("wrapped alike twice", "Al has 4\nbags. ¦Bo has 17\nbags. ¦That is all."),
        ("wrapped before a name", "On Monday we met\nAlice in town."),
        ("comma-separated rows", "1,bolt,\"Good. Cheap.\"\n¦2,nut,\"Bad. Dear.\""),
        ("a Markdown table", "| a | Good. Cheap. |\n¦| b | Bad. Dear. |"),
        ("one tab-separated row", "7\tbolt\tGood. Cheap."),
        ("turns", "Ann: Hello. How are you\n¦Bob: Fine."),
        ("captions", "so today we look at\n¦the way that cells\n¦divide in two"),
        ("plain rows", "Apples are red\n¦Pears are green"),
        ("Japanese", "雨が降った。¦「帰ろう！」¦家に着いた。"),
        ("Hindi", "बारिश हुई। ¦हम घर गए।"),
        ("one long sentence", "no stop in sight however far the reader may go"),
    ] {
        let expected: Vec<_> = marked.split('¦').map(str::trim).collect();
        let text = marked.replace('¦', "");
        assert_eq!(units(&text), expected, "{name}");

        let saved_on_windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let units: Vec<_> =
            units(&saved_on_windows).iter().map(|it| it.replace('\r', "")).collect();
        assert_eq!(units, expected, "{name}, with a BOM and CRLF");
    }
}

#[test]
fn a_chunk_is_halved_at_the_strongest_boundary_near_its_middle() {
    for (name, marked) in [
        ("the middle sentence", "One is here. Two is here. ¦Six is here. Ten is here."),
        ("a paragraph before a row", "a,b\nc,d\ne,f\n\n¦g,h\ni,j\nk,l\nm,n\no,p"),
        ("more blank lines", "Aaa.\n\nBbb.\n\n\n\n¦Ccc.\n\nDdd.\n\nEee.\n\nFff."),
        ("a row, not a distant heading", "T\n\na,b\nc,d\ne,f\n¦g,h\ni,j\nk,l\nm,n"),
        ("a paragraph stays whole", "Hi.\n\n¦One is here. Two is here. Six is here."),
    ] {
        let units = Units::from_text(&marked.replace('¦', ""));
        let first_half = 0..units.middle(&(0..units.len())).unwrap();
        assert_eq!(
            units.text(&first_half).trim(),
            marked.split('¦').next().unwrap().trim(),
            "{name}"
        );
    }
}

/// 50 units, each with its own number in place of `#`.
fn repeated(unit: &str) -> Vec<String> {
    (100..150).map(|n| unit.replace('#', &n.to_string())).collect()
}

fn wrapped(text: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => line.push_str(word),
            line if line.chars().count() + word.chars().count() < width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

/// A unit is found only if all of it is in one chunk, and a chunk with more than five is halved.
#[track_caller]
fn assert_none_is_lost(units: &[String], text: &str) {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let known: Vec<_> = units.iter().map(|unit| flat(unit)).collect();
    for chars in [12_000, 333] {
        let found = found(&known, text, chars, 5, flat);
        assert_eq!(found, Vec::from_iter(0..units.len()), "in chunks of {chars}: {text}");
    }
}

#[test]
fn wrapped_prose_is_not_cut_at_line_ends_whatever_one_line_looks_like() {
    let short =
        "The tenant of flat # shall keep the house and the garden in good order at all times.";
    let long =
        format!("Flat # shall {}pay.", "keep the house and garden in good order and ".repeat(11));
    for units in [repeated(short), repeated(&long), repeated(&short.to_uppercase())] {
        let prose = wrapped(&units.join(" "), 72);
        for footer in ["", "\nAcme Ltd | Page 1", "\nSigned in Leeds,May."] {
            assert_none_is_lost(&units, &format!("{prose}{footer}"));
        }
        assert_none_is_lost(&units, &prose.replacen(" 100", "\t100", 1));
        assert_none_is_lost(&units, &format!("from the last page. {prose} And so"));
    }
    assert_none_is_lost(&repeated(short), &wrapped(&repeated(short).join(" "), 14));
}

#[test]
fn a_table_amid_wrapped_prose_is_cut_between_its_rows() {
    let prose = repeated("The tenant of flat # shall keep the house and the garden in good order.");
    let rows = &repeated("#,bolt,Strong. Cheap")[..12];
    let text = format!("{}\n{}", wrapped(&prose.join(" "), 60), rows.join("\n"));
    assert_none_is_lost(&[&prose, rows].concat(), &text);
}

#[test]
fn an_abbreviation_is_not_taken_for_the_end_of_a_sentence() {
    for sentence in [
        "Col. Mustard met guest # there.",
        "Invoice # was sent to Acme Bros. Holdings in May.",
        "Am 13. Oktober kam Paket # an.",
        "Part # costs Rs. 500 in Delhi.",
        "Lot # holds max. 20 boxes.",
        "Дом номер # купил проф. Иванов в мае.",
        "Bill # came from Rep. Jones today.",
        "Result # follows from Eq. 4 above.",
        // These are on no list.
        "Guest # asked \"Why?\" Then he left.",
        "Lot # went to Brig. Adams in May.",
        "Order # ships on Mon. 5 May to Leeds.",
        "Дом номер # купил тов. Иванов в мае.",
    ] {
        let units = repeated(sentence);
        assert_none_is_lost(&units, &units.join(" "));
        assert_none_is_lost(&units, &wrapped(&units.join(" "), 72));
    }
}

#[test]
fn rows_are_cut_only_at_their_ends() {
    for row in
        ["job # failed. Retrying soon", "#,bolt,Good. Cheap", "item # of many", "Item # is red"]
    {
        let units = repeated(row);
        for end in ["\n", "\r\n", "\r"] {
            assert_none_is_lost(&units, &units.join(end));
            assert_none_is_lost(&units, &format!("Log{end}{}{end}Done.", units.join(end)));
        }
    }
    let rows =
        ["disk # full. Waiting", "network link # is down for now. Gave up on it", "ok #. Next"];
    let unlike: Vec<_> = (0..50).map(|n| repeated(rows[n % 3]).remove(n)).collect();
    assert_none_is_lost(&unlike, &unlike.join("\n"));
}

#[test]
fn sentences_on_one_line_are_split_however_they_end() {
    for sentence in [
        "Item # is grade A.",
        "Item # weighs 5 g.",
        "Item # is from Acme Inc.",
        "To offer # she said no.",
        "Fact # holds.[1]",
        "**Fact # holds.**",
        "အချက် # မှန်သည်။",
        "item # is here.",
        "Guest# works at Acme Inc.",
        "# boxes came.",
    ] {
        let units = repeated(sentence);
        assert_none_is_lost(&units, &units.join(" "));
        assert_none_is_lost(&units, &units.join("\t"));
        assert_none_is_lost(&units, &format!("Start. {}", units.join(" ")));
    }
}

#[test]
fn one_huge_sentence_is_not_cut() {
    for part in [
        "item #",
        "Dr. Smith #",
        "e.g. Tea #",
        "J. Smith #",
        "Col. Mustard #",
        "Rs. #",
        "Acme Inc. and #",
    ] {
        let sentence = format!("We saw {} and left.", repeated(part).join(", "));
        for text in [wrapped(&sentence, 72), sentence] {
            assert_eq!(Units::from_text(&text).len(), 1, "{text}");
        }
    }
}

#[test]
fn chunks_hold_the_whole_text_once_and_in_order() {
    let pieces = [
        "word", "Word", " ", " ", ". ", "。", "é", "\n", "\r\n", "\n\n", ",", "|", "\"", "7", "\r",
        "\t", "[1]",
    ];
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let text: String =
            (0..random.usize(..60)).map(|_| random.choice(pieces).unwrap()).collect();
        let sent = chunks(&text, random.usize(1..80), |_| true);
        assert_eq!(ink(&sent.concat()), ink(&text), "{text:?}");
    }
}
