//! A key goes to the base URL, and nowhere else.

use llm_extract::Extractor;

use crate::support::server::{Response, Server};
use crate::support::wire::{KEY, Said, Wire};
use crate::{ANSWER, every_way, extract, extractor};

#[tokio::test]
async fn a_key_is_in_no_debug_output_and_no_error() {
    for wire in Wire::ALL {
        let echo = wire.error(401, "authentication_error", &format!("{KEY} is wrong"));
        let server = Server::script([Response::json(401, echo)]);
        let builder = wire.builder(&server).base_url(format!("{}/?key={KEY}", server.url));
        let builder = builder.header("x-gateway-key", KEY).body_field("token", KEY);
        let model = builder.clone().build().unwrap();
        let extractor = Extractor::new(model.clone());
        let failure = extract(&extractor, false).await.unwrap_err();
        let unsendable = builder.clone().api_key(format!("{KEY}\n{KEY}")).build().unwrap_err();
        let bad_url = builder.clone().base_url(format!("me:{KEY}@host")).build().unwrap_err();

        let cause = failure.model_error();
        let shown = format!(
            "{builder:?} {model:?} {extractor:?} {failure} {failure:?} {cause:?} {unsendable:?} {bad_url:?}"
        );
        assert!(shown.contains("[hidden] is wrong") && !shown.contains(KEY), "{shown}");
    }
}

#[tokio::test]
async fn a_redirect_is_never_followed() {
    for (wire, stream) in every_way() {
        for status in [301, 302, 307, 308] {
            let elsewhere = Server::script([wire.reply(&Said::text(ANSWER), stream)]);
            let redirect = Response::json(status, "").header("location", &elsewhere.url);
            let server = Server::script([redirect]);
            let extractor = Extractor::new(wire.builder(&server).build().unwrap());
            let failure = extract(&extractor, stream).await.unwrap_err();
            assert!(failure.to_string().contains("redirect"), "{failure}");
            assert_eq!((server.count(), elsewhere.count()), (1, 0));
        }
    }
}

#[tokio::test]
async fn a_key_in_the_query_or_in_a_header_of_the_users_is_hidden_when_echoed() {
    let server = Server::start(|request, _| {
        let token = request.header("authorization").unwrap().trim_start_matches("Bearer ");
        let echo = format!("No {}, no `query/secret`, no `{token}`", request.path);
        Response::json(403, Wire::OpenAi.error(403, "forbidden", &echo))
    });
    let url = format!("{}/v1?api-version=2026-01-01&code=query%2Fsecret", server.url);
    let builder = Wire::OpenAi.builder(&server).base_url(url).api_key("");
    let extractor = extractor(builder.header("Authorization", "Bearer header-secret"));
    assert_eq!(
        extract(&extractor, false).await.unwrap_err().model_error().unwrap().message,
        "No /v1/chat/completions?api-version=2026-01-01&code=[hidden], no `[hidden]`, no `[hidden]`"
    );
}
