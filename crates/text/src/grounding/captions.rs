//! Prefers the occurrence whose caption (the words before it on its line) contains the field's
//! name. So `total` points at `Total 10.00`, and not at `Subtotal 10.00`.

use std::cmp::Reverse;

use super::chars::{is_digit, tail};
use super::place::Place;

/// With more places than this, captions are not compared, which keeps a search linear.
const MOST_PLACES: usize = 200;

/// The words of a name such as `invoice_total` or `invoiceTotal`, in lower case.
fn words_of_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    words(&spaced).filter(|word| word.chars().count() > 2).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words that stand before a value on its line, back to the previous figure.
fn caption(before: &str) -> &str {
    // A caption may be at the other side of the page, with spaces or dots between.
    let gap = before.chars().rev().take(200).take_while(|&c| !c.is_alphanumeric() && c != '\n');
    let end = before.len() - gap.map(char::len_utf8).sum::<usize>();
    tail(&before[..end], |c| c != '\n' && !is_digit(c))
}

/// The places whose captions fit the name best. `None` if no caption has a word of it.
/// `text_before` gives the text that ends where a place starts.
pub(super) fn best_captioned<'a>(
    name: &str,
    places: &[Place],
    text_before: impl Fn(&Place) -> &'a str,
) -> Option<Vec<Place>> {
    if !(2..=MOST_PLACES).contains(&places.len()) {
        return None;
    }
    let name = words_of_name(name);
    let fit = |place: &Place| {
        let caption: Vec<_> = words(caption(text_before(place))).collect();
        let shared = name.iter().filter(|word| caption.contains(word)).count();
        (shared, place.rival.is_none(), Reverse(caption.len()))
    };
    let fits: Vec<_> = places.iter().map(fit).collect();
    let best = fits.iter().max().filter(|(shared, ..)| *shared > 0)?;
    Some(
        places
            .iter()
            .zip(&fits)
            .filter(|(_, fit)| *fit == best)
            .map(|(it, _)| it.clone())
            .collect(),
    )
}
