//! Where a text may be cut, and where it is cut first.

use std::sync::{Arc, Mutex};

use llm_extract::{Extractor, Finish, Reply};

use crate::fixtures::*;

/// The chunks that are sent, when the reply is cut off for each that `fits` refuses.
fn sent(text: &str, chunk_chars: usize, fits: fn(&str) -> bool) -> Vec<String> {
    let sent = Arc::new(Mutex::new(Vec::new()));
    let log = sent.clone();
    let extractor = Extractor::new(model(move |request| {
        let chunk = document(request);
        log.lock().unwrap().push(chunk.trim().to_owned());
        Ok(Reply::new("[]", if fits(&chunk) { Finish::Stop } else { Finish::Length }))
    }));
    let _ = extractor.extract_list::<Fact>(text).chunk_chars(chunk_chars).blocking();
    sent.lock().unwrap().clone()
}

fn units(text: &str) -> Vec<String> {
    sent(text, 1, |_| true)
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
        let sent = sent(&marked.replace('¦', ""), 1_000, |_| false);
        assert_eq!(sent[1], marked.split('¦').next().unwrap().trim(), "{name}");
    }
}

#[test]
fn chunks_hold_the_whole_text_once_and_in_order() {
    let pieces =
        ["word", "Word", " ", " ", ". ", "。", "é", "\n", "\r\n", "\n\n", ",", "|", "\"", "7"];
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let text: String =
            (0..random.usize(..60)).map(|_| random.choice(pieces).unwrap()).collect();
        let sent = sent(&text, random.usize(1..80), |_| true);
        assert_eq!(ink(&sent.concat()), ink(&text), "{text:?}");
    }
}
