//! What each provider's Batch API is sent, and what is done about its faults.

use llm_extract::Mode;
use llm_extract::providers::Provider;
use serde_json::Value;

use crate::harness::{journal, numbers, run, up_to};
use crate::job_service::{Creation, Item, PROVIDERS, Service, echo};

fn echoing(provider: Provider) -> Service {
    Service::start(provider, |body, _| Item::Says(echo(body)))
}

async fn run_batch(service: &Service, mode: Mode, documents: usize) {
    let (extractor, (_folder, path)) = (service.extractor().mode(mode), journal());
    let batch = extractor.batch::<usize>(numbers(documents)).provider_batch();
    let batch = batch.poll_interval(std::time::Duration::from_millis(1));
    assert_eq!(run(batch, &path).await.values(), up_to(documents));
}

#[tokio::test]
async fn results_that_arrive_damaged_are_downloaded_again_and_not_bought_again() {
    for provider in PROVIDERS {
        let service = echoing(provider);
        service.state().bad_downloads = vec![
            |_| String::new(),
            |_| "<html><body>Bad gateway</body></html>".to_owned(),
            |_| r#"{"error": {"message": "Try again"}}"#.to_owned(),
            |whole| whole[..whole.len() - 9].to_owned(),
            |whole| whole.rsplit_once('\n').unwrap().0.to_owned(),
        ];
        run_batch(&service, Mode::Prompt, 5).await;
        assert_eq!(service.sizes(), [5], "{provider}");
        assert!(service.state().bad_downloads.is_empty(), "{provider}");
    }
}

#[tokio::test]
async fn a_finished_job_leaves_nothing_at_the_provider() {
    for (provider, results) in
        [(Provider::Azure, "out0"), (Provider::Anthropic, "job0"), (Provider::Gemini, "job0")]
    {
        let service = echoing(provider);
        run_batch(&service, Mode::Prompt, 2).await;
        let state = service.state();
        assert_eq!((state.files.len(), &state.deleted[..]), (0, &[results.to_owned()][..]));
        let expires = service.server.received().iter().any(|it| it.body.contains("expires_after"));
        assert_eq!(expires, provider == Provider::Azure);
    }
}

#[tokio::test]
async fn a_job_that_is_refused_for_a_full_queue_is_halved() {
    for (provider, refusal) in [
        (Provider::Azure, Creation::Refused(400, "token_limit_exceeded")),
        (Provider::Gemini, Creation::Refused(429, "")),
    ] {
        let service = echoing(provider);
        service.state().creation =
            Box::new(move |_, requests| if requests > 2 { refusal } else { Creation::Works });
        run_batch(&service, Mode::Prompt, 8).await;
        assert_eq!(service.sizes(), [2; 4], "{provider}");
    }
}

#[tokio::test]
async fn geminis_jobs_have_the_schema_in_the_prompt() {
    let service = echoing(Provider::Gemini);
    run_batch(&service, Mode::Native, 1).await;
    let body: Value = serde_json::from_str(service.state().runs.keys().next().unwrap()).unwrap();
    let system = body["systemInstruction"]["parts"][0]["text"].as_str().unwrap();
    assert!(system.contains(r#""integer""#), "{system}");
    assert_eq!(body["generationConfig"]["responseMimeType"], "application/json");
    assert_eq!(body["generationConfig"].get("responseJsonSchema"), None);
}
