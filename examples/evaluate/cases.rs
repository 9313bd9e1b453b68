//! The types, and 24 documents with their answers. Both are model-written and model-labelled.

use llm_extract::LlmOutput;
use rust_decimal::Decimal;

#[derive(Debug, PartialEq, LlmOutput)]
pub struct Contact {
    /// The person's first name.
    #[llm(grounded)]
    name: String,
    /// The city where they live now.
    #[llm(grounded)]
    city: String,
    /// In years, or null if it is not stated.
    #[validate(range(max = 120))]
    #[llm(grounded)]
    age: Option<u8>,
}

pub fn contacts() -> Vec<(&'static str, Contact)> {
    let is = |name: &str, city: &str, age| Contact { name: name.into(), city: city.into(), age };
    vec![
        ("Mia is 31 and lives in Leeds.", is("Mia", "Leeds", Some(31))),
        ("Name: Omar\nAge: 52\nCity: Cairo", is("Omar", "Cairo", Some(52))),
        ("Hi, I'm Priya, writing from my home in Pune.", is("Priya", "Pune", None)),
        ("Jonas, 44, moved from Bern to Oslo last year.", is("Jonas", "Oslo", Some(44))),
        ("Lena has lived in Graz for 12 years.", is("Lena", "Graz", None)),
        ("Our oldest member is Rosa (93), of Lima.", is("Rosa", "Lima", Some(93))),
        ("Me llamo Pablo, tengo 27 años y vivo en Sevilla.", is("Pablo", "Sevilla", Some(27))),
        ("Ken, flat 8, Osaka. Turned 60 in May.", is("Ken", "Osaka", Some(60))),
    ]
}

#[derive(Debug, PartialEq, LlmOutput)]
pub struct Ticket {
    topic: Topic,
    /// The order number, or null if there is none.
    #[llm(grounded)]
    order: Option<u32>,
    /// Whether the customer asks for money back.
    refund: bool,
}

#[derive(Debug, PartialEq, LlmOutput)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Billing,
    Delivery,
    Login,
}

pub fn tickets() -> Vec<(&'static str, Ticket)> {
    use Topic::{Billing, Delivery, Login};
    let is = |topic, order, refund| Ticket { topic, order, refund };
    vec![
        ("I was charged twice for order 5512. Please refund one.", is(Billing, Some(5512), true)),
        ("Where is my parcel? The order number is 90311.", is(Delivery, Some(90311), false)),
        ("I forgot my password and cannot sign in.", is(Login, None, false)),
        ("Order 774 never arrived. I want my money back.", is(Delivery, Some(774), true)),
        ("Could you send me the invoice for order 1208?", is(Billing, Some(1208), false)),
        ("My account is locked after 3 wrong passwords.", is(Login, None, false)),
        ("Order 66 is late. No refund needed, just ship it.", is(Delivery, Some(66), false)),
        ("You billed my card after I cancelled. Refund me.", is(Billing, None, true)),
    ]
}

#[derive(Debug, PartialEq, LlmOutput)]
pub struct Booking {
    #[validate(range(min = 1))]
    guests: u8,
    #[validate(range(min = 1))]
    nights: u8,
    /// The total price, without the currency sign.
    #[llm(grounded)]
    total: Decimal,
}

pub fn bookings() -> Vec<(&'static str, Booking)> {
    let is = |guests, nights, cents| Booking { guests, nights, total: Decimal::new(cents, 2) };
    vec![
        ("Confirmed: 2 guests, 3 nights, total $420.00.", is(2, 3, 42_000)),
        ("Nights: 5 | Guests: 1 | Total: 612.50", is(1, 5, 61_250)),
        ("A room for four people for two nights comes to £310.", is(4, 2, 31_000)),
        ("4 nights at $90 a night for 3 guests. Total $360.", is(3, 4, 36_000)),
        ("Room 214, 2 guests, 1 night. Paid in full: €88.90.", is(2, 1, 8890)),
        ("The villa for 6 guests, 7 nights, is $2,450.00 in all.", is(6, 7, 245_000)),
        ("3 Gäste, 2 Nächte, Gesamtpreis 199,80 €", is(3, 2, 19_980)),
        ("Deposit $50, total $275, for 2 guests staying 2 nights.", is(2, 2, 27_500)),
    ]
}
