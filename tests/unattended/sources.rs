//! Documents from a stream, with attachments and instructions; and the summary.

use futures_util::stream;
use llm_extract::providers::Scripted;
use llm_extract::{Document, Documents, Extractor, LlmOutput, Part, Prices};

use crate::fixtures::*;
use crate::harness::*;

#[tokio::test]
async fn a_result_lands_while_the_stream_waits_for_its_next_document() {
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    let documents =
        Documents::from_stream(stream::poll_fn(move |context| receiver.poll_recv(context)));
    let extractor = Extractor::new(model(|request| Ok(stop(document(request)))));
    let mut feed = extractor.batch::<usize>(documents).stream();
    for n in 0..3 {
        sender.send((n, n.to_string())).unwrap();
        assert_eq!(feed.next().await.unwrap().result.unwrap().value, n);
    }
    drop(sender);
    assert!(feed.next().await.is_none());
}

#[tokio::test]
async fn a_documents_own_attachments_and_instructions_reach_the_model_and_the_journal() {
    let (_folder, path) = journal();
    let documents = |scan: &[u8], words| {
        [
            Document::new("a", "").image("image/png", scan),
            Document::new("b", "two").instructions(words),
            Document::new("c", "").pdf(*b"%PDF"),
        ]
    };
    let model = Scripted::new(["[1, 1]", "[2]", "[3]", "[4]", "[5]"]);
    let extractor =
        Extractor::new(model.clone()).mode(llm_extract::Mode::Prompt).instructions("For all.");
    let batch =
        |documents| extractor.batch_lists::<u8>(documents, |list| list.unique_by(u8::to_string));
    assert_eq!(run(batch(documents(b"1", "For b.")), &path).await.values(), [[1], [2], [3]]);
    let requests = model.requests();
    assert!(
        matches!(&requests[0].messages[0].parts[0], Part::Image { data, .. } if **data == *b"1")
    );
    assert!(
        requests[1].system.contains("For all.\n\nFor b.") && !requests[2].system.contains("For b.")
    );
    assert_eq!(run(batch(documents(b"2", "Again.")), &path).await.values(), [[4], [5], [3]]);
}

#[tokio::test]
async fn the_summary_counts_by_code_with_calls_tokens_and_cost() {
    #[derive(LlmOutput)]
    #[expect(dead_code)]
    struct City {
        #[llm(grounded(soft))]
        name: String,
    }
    let (_folder, path) = journal();
    let answer = |text: &str| if text == "?" { PROSE } else { r#"{"name": "Oslo"}"# };
    let extractor = Extractor::new(model(move |request| Ok(stop(answer(&document(request))))));
    let extractor = extractor.prices(Prices::per_million(1_000.0, 0.0));
    let batch = || extractor.batch::<City>([("a", "Oslo"), ("b", "Bergen"), ("c", "?")]);
    assert_eq!(
        run(batch(), &path).await.summary.to_string(),
        "2 succeeded, 1 with doubts (1 not_in_text), 1 failed (1 no_value); \
         4 calls, 4 requests, 400 tokens in, 40 out, cost 0.400000"
    );
    let again = serde_json::json!(run(batch(), &path).await.summary);
    assert_eq!(
        (&again["resumed"], &again["calls"], &again["doubts"]["not_in_text"]),
        (&2.into(), &2.into(), &1.into())
    );
}
