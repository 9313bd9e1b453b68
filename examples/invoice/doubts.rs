//! What a bookkeeper would check, beyond the library's own doubts. None of it goes back to the
//! model, which would change a figure until the sum fits.

use iso_currency::Currency;
use llm_extract::{Finish, Grounding, LlmOutput, Parser};
use rust_decimal::Decimal;

use super::invoice::Invoice;

/// Each doubt, after the fields that it is about.
pub fn of(invoice: &Invoice, document: &str, grounding: &Grounding) -> Vec<String> {
    let mut doubts = Vec::new();
    // An invoice has several numbers and dates, so being in the text says little of these two.
    for field in ["number", "date"] {
        if grounding.span(field).is_some_and(|span| !ends_in_own_label(&document[..span.start])) {
            doubts
                .push(format!("{field}: the words before it do not say that it is the invoice's"));
        }
    }
    if !shows_currency(document, &invoice.currency) {
        doubts.push(format!("currency: the document does not clearly show {}", invoice.currency));
    }
    for (index, line) in invoice.lines.iter().enumerate() {
        let price = line.unit_price.checked_mul(line.quantity);
        if line.discount.is_none() && line.amount.is_some_and(|it| !is_near(price, it, 1)) {
            doubts.push(format!("lines[{index}]: the quantity and price do not give the amount"));
        }
    }
    // Prices may be with or without tax.
    let (total, count) = (invoice.total, invoice.lines.len());
    let with_tax = sum(invoice).and_then(|sum| sum.checked_add(invoice.tax.unwrap_or_default()));
    if !is_near(with_tax, total, count) && !is_near(sum(invoice), total, count) {
        doubts.push(format!("lines, total: the lines do not add up to {total}"));
    } else if !is_near(with_tax, total, count) && with_tax.is_some_and(|it| shows(document, it)) {
        doubts.push(format!("total: {total} may be the amount before tax"));
    }
    doubts
}

/// Whether `text` ends as `Invoice no.` or `Rechnungsdatum:` does, and not as `Due date:`.
fn ends_in_own_label(text: &str) -> bool {
    const STEMS: &str = "invoice factu faktur fattur fatur rechnung receipt issue wystawi emisi";
    const WORDS: &str = "no nr n nº number nummer numéro número numero \
        date dated datum data fecha tax of on de di du la vom";
    let is_known = |word: &str| {
        STEMS.split(' ').any(|it| word.starts_with(it)) || WORDS.split(' ').any(|it| it == word)
    };
    let cell = text.trim_end_matches([' ', '\n', ':']).rsplit("  ").next().unwrap_or_default();
    let label = cell.rsplit(|c: char| c.is_numeric() || c == ':' || c == '\n').next();
    let label = label.unwrap_or_default().to_lowercase();
    let mut words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.next().is_some_and(is_known) && words.all(is_known)
}

fn sum(invoice: &Invoice) -> Option<Decimal> {
    invoice.lines.iter().try_fold(-invoice.discount.unwrap_or_default().abs(), |sum, line| {
        sum.checked_add(line.amount.or(line.unit_price.checked_mul(line.quantity))?)
    })
}

/// Each line may have been rounded by a cent.
fn is_near(sum: Option<Decimal>, printed: Decimal, lines: usize) -> bool {
    let rounding = Decimal::new(1, 2) * Decimal::from(lines);
    sum.and_then(|sum| sum.checked_sub(printed)).is_some_and(|gap| gap.abs() <= rounding)
}

/// Whether the amount is printed, in any of the ways that grounding knows.
fn shows(document: &str, amount: Decimal) -> bool {
    #[derive(LlmOutput)]
    struct Printed {
        #[llm(grounded)]
        _amount: Decimal,
    }
    let reply = format!(r#"{{"_amount": "{amount}"}}"#);
    Parser::new().keep_doubts(true).source(document).parse::<Printed>(&reply, Finish::Stop).is_ok()
}

/// A sign such as `$` serves many currencies, so it counts only where no code is printed.
fn shows_currency(document: &str, code: &str) -> bool {
    let words = || document.split(|c: char| !c.is_alphabetic());
    let codes: Vec<_> = words().filter_map(Currency::from_code).collect();
    Currency::from_code(code).is_some_and(|currency| {
        let sign = currency.symbol().symbol;
        let is_word = sign.chars().all(char::is_alphabetic);
        let has_sign =
            if is_word { words().any(|it| it == sign) } else { document.contains(&sign) };
        codes.contains(&currency) || (codes.is_empty() && has_sign)
    })
}
