//! Downloads and conversions. Their places come from the environment, so each test runs itself again
//! as a child.

use std::path::{Path, PathBuf};
use std::process::Command;

use llm_extract::Model;
use llm_extract::providers::LocalModel;

use super::support::server::{End, Response, Server};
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
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", &test, "--nocapture"]).env_clear().env(MODEL, source);
    child.env("HF_ENDPOINT", &hub.url).env("HF_HOME", home).env("HF_TOKEN", "hf_secret");
    String::from_utf8(child.output().unwrap().stderr).unwrap()
}

/// Serves a folder as a repository. The first `cuts` downloads of the weights break off.
fn hub(folder: &Path, cuts: usize) -> Server {
    let (folder, asked) = (folder.to_owned(), std::sync::atomic::AtomicUsize::new(0));
    Server::start(move |request, _| {
        let name = request.path.rsplit('/').next().unwrap();
        let Ok(body) = std::fs::read(folder.join(name)) else { return Response::json(404, "") };
        // Each download is a HEAD and a GET.
        let is_cut = name == "model.safetensors"
            && asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < 2 * cuts;
        let response = match is_cut {
            true => Response { end: End::Drop, ..Response::json(200, "the first bytes") },
            false => Response { body, ..Response::json(200, "") },
        };
        response.header("x-repo-commit", "a".repeat(40)).header("x-linked-size", 2_500_000)
    })
}

fn conversions(home: &Path) -> Vec<PathBuf> {
    let within = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    within(home.join("assets/llm-extract")).flat_map(within).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_interrupted_download_is_named_and_never_taken_for_the_file() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (Tiny::new("granite").checkpoint(), tempfile::tempdir().unwrap());
    let hub = hub(files.path(), 2);
    for _ in 0..2 {
        let output = run("tiny/model", &hub, home.path());
        assert!(output.contains("Downloading 2.50 MB: model.safetensors"), "{output}");
        assert!(
            output.contains("download of model.safetensors of `tiny/model` failed"),
            "{output}"
        );
    }
    let (whole, asked) = (run("tiny/model", &hub, home.path()), hub.count());
    let cached = run("tiny/model", &hub, home.path());
    assert!(cached.starts_with("reply: ") && whole.ends_with(&cached), "{whole}{cached}");
    assert_eq!(hub.count(), asked, "a model that has run needs no network");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_gguf_file_comes_from_the_hub_and_the_token_stays_there() {
    if ran_as_child().await {
        return;
    }
    let (files, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(files.path().join("tiny.gguf"), Tiny::new("qwen3").gguf()).unwrap();
    let storage = hub(files.path(), 0);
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
