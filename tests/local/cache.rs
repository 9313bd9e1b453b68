//! Downloads and conversions. Their places come from the environment, so each test runs itself again
//! as a child.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use llm_extract::Model;
use llm_extract::providers::LocalModel;

use sha2::{Digest, Sha256};

use super::support::server::{End, Received, Response, Server};
use super::tiny::Tiny;

const MODEL: &str = "LLM_EXTRACT_TEST_MODEL";

async fn ran_as_child() -> bool {
    let Ok(source) = std::env::var(MODEL) else { return false };
    match LocalModel::new(source).unwrap().generate(&Tiny::request()).await {
        Ok(reply) => eprintln!("reply: {}", reply.text),
        Err(error) => eprintln!("{error}"),
    }
    true
}

/// What the child wrote to standard error.
fn run(source: &str, hub: &Server, home: &Path) -> String {
    run_with(source, hub, home, &[])
}

fn run_with(source: &str, hub: &Server, home: &Path, variables: &[(&str, &str)]) -> String {
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", &test, "--nocapture"]).env_clear().env(MODEL, source);
    child.env("HF_ENDPOINT", &hub.url).env("HF_HOME", home).env("HF_TOKEN", "hf_secret");
    String::from_utf8(child.envs(variables.iter().copied()).output().unwrap().stderr).unwrap()
}

const WEIGHTS: &str = "model.safetensors";

/// Answers as the hub does, with the files of `folder`.
fn serve(folder: &Path, request: &Received) -> Response {
    let name = request.path.rsplit('/').next().unwrap();
    let Ok(file) = std::fs::read(folder.join(name)) else { return Response::json(404, "") };
    let range = request.header("range").map(|it| it.trim_matches(|c: char| !c.is_numeric()));
    let start = range.map_or(0, |start| start.parse().unwrap());
    let status = if start > 0 { 206 } else { 200 };
    Response { body: file[start..].to_vec(), ..Response::json(status, "") }
        .header("x-repo-commit", "a".repeat(40))
        .header("x-linked-size", file.len())
        .header("x-linked-etag", format!("\"{:x}\"", Sha256::digest(&file)))
}

/// A hub whose first downloads of the weights go wrong, each in one of these ways.
fn hub(folder: &Path, faults: &[fn(&mut Response)]) -> Server {
    let (folder, faults) = (folder.to_owned(), Mutex::new(Vec::from(faults).into_iter()));
    Server::start(move |request, _| {
        let mut response = serve(&folder, request);
        if request.method == "GET" && request.path.ends_with(WEIGHTS) {
            faults.lock().unwrap().next().inspect(|fault| fault(&mut response));
        }
        response
    })
}

fn conversions(home: &Path) -> Vec<PathBuf> {
    let within = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    within(home.join("assets/llm-extract")).flat_map(within).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_bad_download_is_never_taken_for_the_file_and_an_interrupted_one_is_resumed() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let faults: [(fn(&mut Response), _); 4] = [
        (|it| *it = Response::new(200, "text/html", "<p>Blocked</p>"), "a web page"),
        (|it| it.body = b"Blocked".into(), "it has 7 bytes"),
        (|it| it.body[5000] ^= 1, "its checksum is wrong"),
        (|it| (it.body, it.end) = (it.body[..1000].to_vec(), End::Drop), "run again"),
    ];
    let hub = hub(files.path(), &faults.map(|(fault, _)| fault));
    for (_, cause) in faults {
        let output = run("tiny/model", &hub, home.path());
        let opening = "download of model.safetensors of `tiny/model` failed";
        assert!(output.contains(opening) && output.contains(cause), "{output}");
    }
    let (whole, asked) = (run("tiny/model", &hub, home.path()), hub.count());
    let cached = run("tiny/model", &hub, home.path());
    assert!(cached.starts_with("reply: ") && whole.ends_with(&cached), "{whole}{cached}");
    assert_eq!(hub.count(), asked, "a model that has run needs no network");
    assert!(whole.starts_with("Downloading "), "{whole}");
    assert_eq!(hub.received()[asked - 1].header("range"), Some("bytes=1000-"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn offline_only_the_cache_is_used() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let hub = hub(files.path(), &[]);
    let offline = || run_with("tiny/model", &hub, home.path(), &[("HF_HUB_OFFLINE", "1")]);
    assert!(offline().contains("HF_HUB_OFFLINE is set") && hub.count() == 0);
    run("tiny/model", &hub, home.path());
    assert!(offline().starts_with("reply: "));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_revision_is_fetched_through_a_mirror_that_redirects_and_in_spite_of_an_expired_token() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let hub = hub(files.path(), &[]);
    let url = hub.url.clone();
    let mirror = Server::start(move |request, _| match request.header("authorization") {
        Some(_) => Response::json(401, ""),
        None => Response::json(308, "").header("location", format!("{url}{}", request.path)),
    });
    let output = run("tiny/model@v2", &mirror, home.path());
    assert!(output.contains("reply: "), "{output}");
    assert_eq!(hub.received()[0].path, "/tiny/model/resolve/v2/config.json");
    assert!(home.path().join("hub/models--tiny--model/refs/v2").is_file());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_error_for_the_chat_template_is_not_taken_for_its_absence() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let folder = files.path().to_owned();
    let hub = Server::start(move |request, _| match request.path.ends_with(".jinja") {
        true => Response::json(503, ""),
        false => serve(&folder, request),
    });
    let output = run("tiny/model", &hub, home.path());
    assert!(output.contains("download of chat_template.jinja of `tiny/model` failed"), "{output}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_gguf_file_comes_from_the_hub_and_the_token_stays_there() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(files.path().join("tiny.gguf"), Tiny::new("qwen3").gguf()).unwrap();
    let storage = hub(files.path(), &[]);
    let location = format!("{}/tiny.gguf", storage.url);
    let moved = Response::json(302, "").header("location", location);
    let hub = Server::script([moved.header("x-repo-commit", "b".repeat(40))]);

    let output = run("tiny/model/tiny.gguf", &hub, home.path());
    assert!(output.contains("reply: "), "{output}");
    assert_eq!(hub.received()[0].header("authorization"), Some("Bearer hf_secret"));
    assert_eq!(storage.received()[0].header("authorization"), None);
    let snapshot = format!("hub/models--tiny--model/snapshots/{}/tiny.gguf", "b".repeat(40));
    assert!(home.path().join(snapshot).is_file());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn weights_are_converted_once_and_again_when_either_file_changes() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let hub = Server::script([Response::json(404, "")]);
    let run_in = |home: &Path| run(files.path().to_str().unwrap(), &hub, home);
    let (first, reply) = (run_in(home.path()), run_in(home.path()));
    assert!(first.starts_with("Quantizing") && reply.starts_with("reply: "), "{first}{reply}");
    assert!(first.ends_with(&reply));

    // What a killed process leaves, and a damaged disk.
    let kept = conversions(home.path()).remove(0);
    std::fs::write(kept.with_added_extension("part"), vec![7; 1 << 20]).unwrap();
    std::fs::write(&kept, &std::fs::read(&kept).unwrap()[..9000]).unwrap();
    assert_eq!((run_in(home.path()), run_in(home.path())), (first, reply.clone()));
    assert_eq!(conversions(home.path()), std::slice::from_ref(&kept));

    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/local/granite-v1.gguf"), &kept)
        .unwrap();
    assert_eq!(run_in(home.path()), reply, "version 1 still opens");
    assert!(run_in(&kept).ends_with(&reply), "it runs where nothing can be kept");

    let weights = files.path().join("model.safetensors");
    std::fs::File::open(weights).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(run_in(home.path()).starts_with("Quantizing"));
    assert!(conversions(home.path()).len() == 1 && !kept.exists());
}
