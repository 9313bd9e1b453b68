//! Replies that are recorded on disk, and replayed.

use std::fs;
use std::path::Path;

use llm_extract::providers::{Recorded, Scripted};
use llm_extract::{Event, Extractor, ModelErrorKind};
use tempfile::TempDir;

use crate::fixtures::*;
use crate::support::server::{Response, Server};
use crate::support::wire::{KEY, Said, Wire};

fn replaying(model: &str, folder: &Path) -> Extractor {
    Extractor::new(Recorded::replay(model, folder).unwrap())
}

fn files(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[tokio::test]
async fn a_step_down_and_a_repair_replay_with_no_server_and_no_key_in_the_files() {
    let wire = Wire::OpenAi;
    let refusal =
        Response::json(400, wire.error(400, "invalid", &format!("Invalid schema, {KEY}")));
    let says = |text| wire.reply(&Said::text(text), false).header("x-request-id", KEY);
    let server = Server::script([Response::json(401, ""), refusal, says(MISMATCH), says(GOOD)]);
    let folder = TempDir::new().unwrap();
    let recording =
        || Extractor::new(Recorded::new(wire.builder(&server).build().unwrap(), folder.path()));
    assert_eq!(summary(&recording().extract::<Order>(TEXT).await), ("provider", 0));
    let live = recording().extract::<Order>(TEXT).await.unwrap();
    for extractor in [recording(), replaying("openai/x", folder.path())] {
        let again = extractor.extract::<Order>(TEXT).await.unwrap();
        assert_eq!(
            (again.value, again.ledger.usage(), again.ledger.step_downs().len()),
            (order(), live.ledger.usage(), 1)
        );
    }
    let mut events = replaying("openai/x", folder.path()).extract::<Order>(TEXT).stream();
    while !matches!(events.next().await.unwrap(), Event::Done(Ok(_))) {}
    assert_eq!((server.count(), files(folder.path()).len()), (4, 4));
    assert!(
        files(folder.path()).iter().all(|file| !file.contains(KEY) && !file.contains("127.0.0.1"))
    );
}

#[tokio::test]
async fn a_miss_says_how_the_request_differs_from_the_nearest() {
    let folder = TempDir::new().unwrap();
    let recording = Extractor::new(Recorded::new(Scripted::new([GOOD, GOOD]), folder.path()));
    for text in ["Something else altogether.", TEXT] {
        recording.extract::<Order>(text).await.unwrap();
    }
    let replaying = replaying("scripted/model", folder.path());
    for (miss, words) in [
        (
            replaying.extract::<Order>("Two nuts, please."),
            r#"which was "<document>\nTwo bolts, please.\n</document>" and is now "<document>\nTwo nuts"#,
        ),
        (
            replaying.extract::<Order>(TEXT).temperature(0.5),
            "differs at temperature, which was null and is now 0.5",
        ),
        (replaying.extract::<Order>(TEXT).instructions("Be brief."), "differs at system"),
    ] {
        let failure = miss.await.unwrap_err();
        assert!(failure.to_string().contains(words), "{failure}");
        assert_eq!(
            (failure.model_error().unwrap().kind, failure.ledger().requests()),
            (ModelErrorKind::Config, 0)
        );
    }
    let error = Recorded::replay("../other", folder.path()).unwrap_err();
    assert!(error.message.contains("has no recording of `../other`"), "{error}");
}

#[tokio::test]
async fn a_malformed_generation_is_not_replayed_to_its_own_retry() {
    let (folder, mut malformed) = (TempDir::new().unwrap(), stop(""));
    malformed.malformed = true;
    let model = Recorded::new(Scripted::default().then(malformed).then(stop(GOOD)), folder.path());
    assert_eq!(summary(&Extractor::new(model).extract::<Order>(TEXT).await), ("ok", 2));
    assert_eq!(
        summary(&replaying("scripted/model", folder.path()).extract::<Order>(TEXT).await),
        ("ok", 1)
    );
}

#[tokio::test]
async fn a_folder_that_cannot_be_written_costs_no_call() {
    let (file, model) = (tempfile::NamedTempFile::new().unwrap(), Scripted::new([GOOD]));
    let result =
        Extractor::new(Recorded::new(model.clone(), file.path())).extract::<Order>(TEXT).await;
    assert_eq!((summary(&result), model.requests().len()), (("provider", 0), 0));
}

#[tokio::test]
async fn other_body_fields_are_a_miss() {
    let (wire, folder) = (Wire::OpenAi, TempDir::new().unwrap());
    let server = Server::script([wire.reply(&Said::text(GOOD), false)]);
    for (top_k, requests) in [(None, 1), (Some(5), 2), (Some(6), 3), (Some(5), 3), (None, 3)] {
        let model =
            top_k.into_iter().fold(wire.builder(&server), |it, k| it.body_field("top_k", k));
        let model = Recorded::new(model.build().unwrap(), folder.path());
        Extractor::new(model).extract::<Order>(TEXT).await.unwrap();
        assert_eq!(server.count(), requests);
    }
    replaying("openai/x", folder.path()).extract::<Order>(TEXT).await.unwrap();
}

#[tokio::test]
async fn version_1_of_a_self_hosted_model_is_asked_as_it_was_recorded() {
    use llm_extract::{Dialect, ModelInfo};
    let model = |dialect, replies: &[&str]| {
        let mut info = ModelInfo::new("llamacpp", "x");
        (info.dialect, info.modes) = (dialect, vec![llm_extract::Mode::Native]);
        Scripted::new(replies.to_vec()).with_info(info)
    };
    let ask = async |model: Recorded, text| {
        Extractor::new(model).extract::<Note>(text).await.map(|found| found.value.text)
    };
    #[derive(llm_extract::LlmOutput)]
    struct Note {
        text: Option<String>,
    }
    let (folder, reply) = (TempDir::new().unwrap(), r#"{"text": null}"#);
    ask(Recorded::new(model(Dialect::LlamaCppAllKeys, &[reply]), folder.path()), "a")
        .await
        .unwrap();
    for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap().replace("llamacpp_all_keys", "llamacpp");
        fs::write(path, text.replace(r#""version": 2"#, r#""version": 1"#)).unwrap();
    }
    // The script's one reply goes to the new document, which also rewrites the model's file.
    let recording = Recorded::new(model(Dialect::LlamaCpp, &[reply]), folder.path());
    let replay = || Recorded::replay("llamacpp/x", folder.path()).unwrap();
    assert_eq!(ask(replay(), "a").await.unwrap(), None);
    for text in ["a", "b"] {
        assert_eq!(ask(recording.clone(), text).await.unwrap(), None);
    }
    assert_eq!(ask(replay(), "a").await.unwrap(), None);
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_a_recording() {
    use std::os::unix::fs::PermissionsExt;
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("replies");
    let recording = Extractor::new(Recorded::new(Scripted::new([GOOD]), &folder));
    recording.extract::<Order>(TEXT).await.unwrap();
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let modes = paths.chain([folder]).map(|path| path.metadata().unwrap().permissions().mode());
    assert_eq!(modes.map(|mode| mode & 0o777).collect::<Vec<_>>(), [0o600, 0o600, 0o700]);
}

/// The request is given whole, so that a change to the prompts does not touch the fixtures.
#[tokio::test]
async fn each_version_is_replayed_and_the_newest_is_written_as_in_its_fixture() {
    use llm_extract::Model;
    let request = r#"{"system": "Count.", "messages": [{"role": "user", "parts": [{"text": "One."}]}], "mode": "prompt", "max_output_tokens": 9}"#;
    let (request, folder) = (serde_json::from_str(request).unwrap(), TempDir::new().unwrap());
    let fixture = |version: u32| {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/unattended/recording-v{version}"))
    };
    let update = std::env::var_os("UPDATE_SNAPSHOTS").map(|_| fixture(2));
    for path in update.into_iter().chain([folder.path().to_owned()]) {
        let model = Scripted::default().then(stop("1").with_tokens([("1", -0.5)]));
        Recorded::new(model, path).generate(&request).await.unwrap();
    }
    assert_eq!(files(folder.path()), files(&fixture(2)));
    for (version, tokens) in [(1, 0), (2, 1)] {
        let replaying = Recorded::replay("scripted/model", fixture(version)).unwrap();
        let reply = replaying.generate(&request).await.unwrap();
        assert_eq!((&*reply.text, reply.tokens.len()), ("1", tokens));
    }
}
