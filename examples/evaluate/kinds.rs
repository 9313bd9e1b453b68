//! The types of the four kinds of document.

use llm_extract::LlmOutput;
use rust_decimal::Decimal;
use serde::Serialize;

/// A shop's receipt.
#[derive(Serialize, LlmOutput)]
pub struct Receipt {
    /// The registered name of the business, without its registration number.
    #[llm(grounded(soft))]
    company: String,
    /// The whole postal address of the business, without phone numbers.
    #[llm(grounded(soft))]
    address: String,
    /// The date of the sale, without the time.
    #[llm(grounded(soft))]
    date: String,
    /// The final amount to pay, after tax and rounding. Not the cash given.
    #[llm(grounded(soft))]
    total: Decimal,
}

/// The worked example in the benchmark of the embedded model. It is model-written.
pub fn receipts() -> Vec<(&'static str, Receipt)> {
    let text = "KIWI MART\nKIWI RETAIL CO. LTD (40211-X)\n8, MILL ROAD,\n4100 PORT ELM.\n\
        TEL 555-0142\n14-06-21 09:12  BILL 3391\nTEA  2  7.46\nSUBTOTAL  7.46\nTAX  0.45\n\
        ROUNDING  -0.01\nTOTAL  7.90\nCASH  10.00\nCHANGE  2.10";
    let receipt = Receipt {
        company: "KIWI RETAIL CO. LTD".into(),
        address: "8, MILL ROAD, 4100 PORT ELM.".into(),
        date: "14-06-21".into(),
        total: Decimal::new(790, 2),
    };
    vec![(text, receipt)]
}

/// A restaurant's receipt.
#[derive(LlmOutput)]
pub struct Till {
    /// Each thing that was bought and has a price. Not taxes, charges or totals.
    items: Vec<Item>,
    /// The final amount to pay, as it is printed. Not the cash given.
    #[llm(grounded(soft))]
    total: Option<String>,
}

#[derive(LlmOutput)]
struct Item {
    /// Without the quantity.
    #[llm(grounded(soft))]
    name: String,
    /// The amount for the whole line, as it is printed.
    #[llm(grounded(soft))]
    price: String,
}

/// A customer's request to a bank.
#[derive(LlmOutput)]
pub struct Request {
    /// What it is about, or `none` if no topic fits.
    topic: String,
}

/// A request to book a table. A field is left out unless the request has words for it, and no words
/// go into two fields.
#[derive(LlmOutput)]
pub struct Booking {
    /// The count of people, in digits or in words.
    #[llm(grounded(soft))]
    party_size_number: Option<String>,
    /// Who is coming, where they are listed and not counted.
    #[llm(grounded(soft))]
    party_size_description: Option<String>,
    /// The proper name of the restaurant.
    #[llm(grounded(soft))]
    restaurant_name: Option<String>,
    /// The noun for the kind of place, such as restaurant, bar or diner.
    #[llm(grounded(soft))]
    restaurant_type: Option<String>,
    /// Words on its rating.
    #[llm(grounded(soft))]
    sort: Option<String>,
    /// A style of cooking.
    #[llm(grounded(soft))]
    cuisine: Option<String>,
    /// One particular food.
    #[llm(grounded(soft))]
    served_dish: Option<String>,
    /// An amenity.
    #[llm(grounded(soft))]
    facility: Option<String>,
    /// Words on nearness.
    #[llm(grounded(soft))]
    spatial_relation: Option<String>,
    /// A landmark or a personal place.
    #[llm(grounded(soft))]
    poi: Option<String>,
    #[llm(grounded(soft))]
    city: Option<String>,
    /// A state of the USA, or its two letters.
    #[llm(grounded(soft))]
    state: Option<String>,
    #[llm(grounded(soft))]
    country: Option<String>,
    /// The day or the time.
    #[llm(grounded(soft))]
    #[serde(rename = "timeRange")]
    time_range: Option<String>,
}
