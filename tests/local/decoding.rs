//! How tokens are chosen. The model is not quantized, so no rounding can come between two replies.

use llm_extract::providers::LocalModel;
use llm_extract::{Exchange, LlmOutput, Mode, Model, Request, parse_strict};
use tempfile::NamedTempFile;

use super::tiny::Tiny;

#[derive(LlmOutput)]
struct Words {
    #[serde(rename = "first")]
    #[validate(regex(pattern = "^[a-z]{60}$"))]
    _first: String,
    #[serde(rename = "second")]
    #[validate(regex(pattern = "^[a-z]{60}$"))]
    _second: String,
}

fn tiny() -> (LocalModel, Request, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, Tiny::with_signs("qwen3", r#"{}":,"#).gguf()).unwrap();
    let model = LocalModel::new(file.path().to_str().unwrap()).unwrap();
    let mut request = Tiny::request();
    request.schema =
        Exchange::<Words>::new(model.info(), "a").next_request().unwrap().schema.clone();
    (request.mode, request.max_output_tokens) = (Mode::Native, 200);
    (model, request, file)
}

#[tokio::test]
async fn each_speed_up_saves_work_and_changes_no_reply() {
    let (model, request, _file) = tiny();
    let run = async |forced, drafts, reuse| {
        let model = model.clone().__speed_ups(forced, drafts, reuse);
        // A piece of text follows each pass.
        let mut passes = 0;
        let reply = model.stream(&request, &mut |_| passes += 1).await.unwrap();
        (reply.text, passes + reply.usage.input_tokens - reply.usage.cache_read_tokens)
    };
    let (plain, most) = run(false, false, false).await;
    parse_strict::<Words>(&plain).unwrap();
    for on in 1..8 {
        let (text, work) = run(on & 1 > 0, on & 2 > 0, on & 4 > 0).await;
        assert!(text == plain && work < most, "{on}: {work} for {text}, {most} for {plain}");
    }
}

#[tokio::test]
async fn a_cap_holds_inside_forced_tokens_and_drafts() {
    let (model, mut request, _file) = tiny();
    let whole = model.generate(&request).await.unwrap();
    for cap in 0..whole.usage.output_tokens {
        request.max_output_tokens = cap as u32;
        let cut = model.generate(&request).await.unwrap();
        assert_eq!((cut.finish, cut.usage.output_tokens), (llm_extract::Finish::Length, cap));
        assert!(whole.text.starts_with(&cut.text));
    }
}

#[tokio::test]
async fn a_seed_repeats_a_sampled_reply() {
    let (model, mut request, _file) = tiny();
    let mut sample = async |seed| {
        (request.temperature, request.seed) = (Some(1.0), Some(seed));
        model.generate(&request).await.unwrap().text
    };
    assert_eq!(sample(1).await, sample(1).await);
    assert_ne!(sample(1).await, sample(2).await);
}

#[tokio::test]
async fn token_probabilities_cover_the_reply_whatever_the_speed_ups() {
    let (model, mut request, _file) = tiny();
    assert_eq!(model.generate(&request).await.unwrap().tokens, []);
    request.token_probabilities = true;
    let fast = model.generate(&request).await.unwrap();
    let plain = model.__speed_ups(false, false, false).generate(&request).await.unwrap();

    let spelled: String = fast.tokens.iter().map(|it| &fast.text[it.range.clone()]).collect();
    assert_eq!((spelled, fast.tokens.len()), (plain.text, plain.tokens.len()));
    for (fast, plain) in fast.tokens.iter().zip(&plain.tokens) {
        assert!((fast.logprob - plain.logprob).abs() < 1e-3, "{fast:?} {plain:?}");
    }
    // The grammar forces the opening. A letter is the likeliest of fewer than 100 tokens.
    assert_eq!(fast.tokens[0].logprob, 0.0);
    let letters = fast.tokens_in(15..60);
    assert!(letters.iter().all(|it| it.logprob > -(100_f32.ln())), "{letters:?}");
    assert!(letters.iter().any(|it| it.logprob < -0.01), "{letters:?}");
}
