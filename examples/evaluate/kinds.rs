//! The two kinds of document, with their worked examples. Those are model-written.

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

/// A request to book a table. A field is left out unless the request has words for it, and no words
/// go into two fields.
#[derive(Default, Serialize, LlmOutput)]
pub struct Booking {
    /// The count of people, in digits or in words.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    party_size_number: Option<String>,
    /// Who is coming, where they are listed and not counted.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    party_size_description: Option<String>,
    /// The proper name of the restaurant.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_name: Option<String>,
    /// The noun for the kind of place, such as restaurant, bar or diner.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    restaurant_type: Option<String>,
    /// Words on its rating.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    sort: Option<String>,
    /// A style of cooking.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    cuisine: Option<String>,
    /// One particular food.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    served_dish: Option<String>,
    /// An amenity.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    facility: Option<String>,
    /// Words on nearness.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    spatial_relation: Option<String>,
    /// A landmark or a personal place.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    poi: Option<String>,
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    city: Option<String>,
    /// A state of the USA, or its two letters.
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[llm(grounded(soft))]
    #[serde(skip_serializing_if = "Option::is_none")]
    country: Option<String>,
    /// The day or the time.
    #[llm(grounded(soft))]
    #[serde(rename = "timeRange", skip_serializing_if = "Option::is_none")]
    time_range: Option<String>,
}

pub fn bookings() -> Vec<(&'static str, Booking)> {
    let is = |text: &str| Some(text.to_owned());
    vec![
        (
            "Get me a table for three at a top-rated thai bistro in Dayton OH on June 2",
            Booking {
                party_size_number: is("three"),
                restaurant_type: is("bistro"),
                sort: is("top-rated"),
                cuisine: is("thai"),
                city: is("Dayton"),
                state: is("OH"),
                time_range: is("June 2"),
                ..Booking::default()
            },
        ),
        (
            "My uncle and I want a restaurant with parking close to my office in Peru",
            Booking {
                party_size_description: is("My uncle and I"),
                restaurant_type: is("restaurant"),
                facility: is("parking"),
                spatial_relation: is("close"),
                poi: is("my office"),
                country: is("Peru"),
                ..Booking::default()
            },
        ),
        (
            "Reserve The Copper Kettle for 11 people in twenty minutes",
            Booking {
                party_size_number: is("11"),
                restaurant_name: is("The Copper Kettle"),
                time_range: is("in twenty minutes"),
                ..Booking::default()
            },
        ),
    ]
}
