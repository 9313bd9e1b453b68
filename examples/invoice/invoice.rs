//! What an invoice is, and when one is acceptable.

use chrono::NaiveDate;
use iso_currency::Currency;
use llm_extract::{LlmOutput, Rejection};
use rust_decimal::Decimal;
use serde::Serialize;

// The grounding is soft, so one misread field is a doubt, and the user still gets the others.
#[derive(Debug, Serialize, LlmOutput)]
#[llm(check(openai, anthropic, gemini), rule = is_payable)]
pub struct Invoice {
    /// The invoice number.
    #[validate(length(min = 1))]
    #[llm(grounded(soft))]
    pub number: String,
    /// The invoice date.
    #[llm(grounded(soft))]
    pub date: NaiveDate,
    /// The seller.
    pub vendor: String,
    /// The ISO 4217 code: $ is USD, € is EUR, £ is GBP.
    #[validate(regex(pattern = "^[A-Z]{3}$"), custom(function = is_currency))]
    pub currency: String,
    /// The final amount, with tax.
    #[llm(grounded(soft))]
    pub total: Decimal,
    /// Each product or service. Tax and totals are not lines.
    pub lines: Vec<Line>,
    /// An amount taken off the whole invoice.
    #[llm(grounded(soft))]
    pub discount: Option<Decimal>,
    /// The amount of tax or VAT, at all rates together.
    pub tax: Option<Decimal>,
}

#[derive(Debug, Serialize, LlmOutput)]
pub struct Line {
    pub description: String,
    pub quantity: Decimal,
    /// The price of one.
    #[llm(grounded(soft))]
    pub unit_price: Decimal,
    /// As printed, such as 10%.
    pub discount: Option<String>,
    /// The line's total, after any discount.
    #[llm(grounded(soft))]
    pub amount: Option<Decimal>,
}

/// A wrong code is a misreading, so the model is asked again.
fn is_currency(code: &str) -> Result<(), &'static str> {
    Currency::from_code(code).map(drop).ok_or("an ISO 4217 code, such as EUR")
}

/// A business rule, so the model is never asked to change the amount until it passes.
fn is_payable(invoice: &Invoice) -> Result<(), Rejection> {
    match invoice.total < Decimal::ZERO {
        true => Err(Rejection::new("credit_note", "the total is negative: nothing is to be paid")),
        false => Ok(()),
    }
}

/// A small model learns more from one worked example than from any description.
pub fn worked_example() -> (&'static str, Invoice) {
    let document = "Finch Cafe  Alder Print Ltd\nCustomer: C-5120\nInvoice: AP-77\n\
        Date: 3.6.2024\nDue date: 17.6.2024\nItem  Qty  Price  Amount\n\
        Menu cards  3  8,00  24,00\nRibbon  2,5 m  6,40  16,00\n\
        Subtotal  40,00\nVAT 20%  8,00\nTotal  £ 48,00";
    let money = |cents| Decimal::new(cents, 2);
    let line = |description: &str, quantity, price, amount| Line {
        description: description.into(),
        quantity,
        unit_price: money(price),
        discount: None,
        amount: Some(money(amount)),
    };
    let invoice = Invoice {
        number: "AP-77".into(),
        date: NaiveDate::from_ymd_opt(2024, 6, 3).unwrap_or_default(),
        vendor: "Alder Print Ltd".into(),
        currency: "GBP".into(),
        total: money(4800),
        lines: vec![
            line("Menu cards", 3.into(), 800, 2400),
            line("Ribbon", Decimal::new(25, 1), 640, 1600),
        ],
        discount: None,
        tax: Some(money(800)),
    };
    (document, invoice)
}
