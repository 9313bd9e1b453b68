//! What an invoice is, and when one is acceptable.

use llm_extract::{LlmOutput, Rejection};
use rust_decimal::Decimal;
use serde::Serialize;

#[derive(Debug, Serialize, LlmOutput)]
#[llm(check(openai, anthropic, gemini), rule = amounts_add_up)]
pub struct Invoice {
    /// The invoice number, as printed.
    #[validate(length(min = 1))]
    #[llm(grounded)]
    number: String,
    /// The company that sent the invoice, not the customer.
    #[validate(length(min = 1))]
    vendor: String,
    /// $ is USD, € is EUR, £ is GBP.
    pub currency: Currency,
    /// Each product or service. Tax and totals are not lines.
    #[validate(length(min = 1))]
    lines: Vec<Line>,
    /// The amount of tax or VAT, or null if none is printed.
    #[llm(grounded)]
    tax: Option<Decimal>,
    #[llm(grounded)]
    total: Decimal,
}

#[derive(Debug, Serialize, LlmOutput)]
struct Line {
    description: String,
    #[validate(range(min = 1))]
    quantity: u32,
    /// The price of one.
    #[llm(grounded)]
    unit_price: Decimal,
}

#[derive(Clone, Copy, Debug, Serialize, LlmOutput)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
}

/// A business rule, so the model is never asked to change a sum until it fits.
fn amounts_add_up(invoice: &Invoice) -> Result<(), Rejection> {
    let sum = invoice.lines.iter().try_fold(invoice.tax.unwrap_or_default(), |sum, line| {
        sum.checked_add(line.unit_price.checked_mul(line.quantity.into())?)
    });
    let total = invoice.total;
    let message = match sum {
        // A unit price may have more decimals than a total.
        Some(sum) if sum.checked_sub(total).is_some_and(|d| d.abs() <= Decimal::new(5, 3)) => {
            return Ok(());
        }
        Some(sum) => format!("the lines and tax add up to {sum}, and the total is {total}"),
        None => "the lines are too large to add up".to_owned(),
    };
    Err(Rejection::new("amounts_do_not_add_up", message))
}

impl Currency {
    /// Refuses a currency of which the document shows no sign, when it shows another's.
    pub fn agrees_with(self, document: &str) -> Result<(), Rejection> {
        let document = document.to_lowercase();
        let is_shown = |currency| {
            let (sign, names): (char, &[&str]) = match currency {
                Self::Usd => ('$', &["usd", "dollar", "dollars"]),
                Self::Eur => ('€', &["eur", "euro", "euros"]),
                Self::Gbp => ('£', &["gbp", "pounds", "sterling"]),
            };
            let mut words = document.split(|c: char| !c.is_alphabetic());
            document.contains(sign) || words.any(|word| names.contains(&word))
        };
        if is_shown(self) || ![Self::Usd, Self::Eur, Self::Gbp].into_iter().any(is_shown) {
            return Ok(());
        }
        let code = format!("{self:?}").to_uppercase();
        Err(Rejection::new("wrong_currency", format!("the document is not in {code}")))
    }
}

/// A small model learns more from one worked example than from any description.
pub fn worked_example() -> (&'static str, Invoice) {
    let document = "Alder Print Ltd\nInvoice AP-77\nTo: Finch Cafe\n\n\
        Menu cards  3 x £8.00  £24.00\nPoster  1 x £16.00  £16.00\n\n\
        Subtotal £40.00\nVAT 20% £8.00\nTotal £48.00";
    let pounds = |pounds: i64| Decimal::new(pounds * 100, 2);
    let line = |description: &str, quantity, price| Line {
        description: description.into(),
        quantity,
        unit_price: pounds(price),
    };
    let invoice = Invoice {
        number: "AP-77".into(),
        vendor: "Alder Print Ltd".into(),
        currency: Currency::Gbp,
        lines: vec![line("Menu cards", 3, 8), line("Poster", 1, 16)],
        tax: Some(pounds(8)),
        total: pounds(48),
    };
    (document, invoice)
}
