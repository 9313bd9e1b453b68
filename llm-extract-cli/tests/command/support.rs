//! A folder to work in, and a model on a loopback server.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::{Json, Router, routing};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// The model never answers a document with this text.
pub const NEVER_ANSWERED: &str = "slow";

pub struct Desk {
    folder: TempDir,
    server: Option<(Runtime, String)>,
    requests: Arc<AtomicUsize>,
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(&self.err)).collect()
    }
}

impl Desk {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), server: None, requests: Arc::default() }
    }

    /// `answer` is given the model's name and the document. `None` is the answer to a bad key.
    pub fn with_model(answer: fn(&str, &str) -> Option<Value>) -> Self {
        let desk = Self::new();
        let requests = desk.requests.clone();
        let complete = async move |Json(body): Json<Value>| {
            requests.fetch_add(1, Ordering::SeqCst);
            let turns = body["messages"].as_array().unwrap().iter().map(|it| &it["content"]);
            // The last document is the one that is asked about. Those before it are examples.
            let is_document = |turn: &&Value| turn.to_string().contains("<document>");
            let turn = turns.rev().find(is_document).unwrap_or(&body["messages"][1]["content"]);
            let turn = turn.as_str().map_or_else(|| turn.to_string(), str::to_owned);
            let document = turn.rsplit_once("<document>\n").map_or(&*turn, |(_, rest)| rest);
            let document = document.trim_end_matches("\n</document>");
            if document == NEVER_ANSWERED {
                std::future::pending::<()>().await;
            }
            let Some(value) = answer(body["model"].as_str().unwrap(), document) else {
                return (StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": "bad key"}})));
            };
            let choice =
                json!({"message": {"content": value.to_string()}, "finish_reason": "stop"});
            (StatusCode::OK, Json(json!({"choices": [choice]})))
        };
        desk.serving(Router::new().route("/v1/chat/completions", routing::post(complete)))
    }

    pub fn serving(self, routes: Router) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { server: Some((runtime, url)), ..self }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    pub fn write_lines(&self, name: &str, lines: Value) -> &Self {
        self.write(
            name,
            lines.as_array().unwrap().iter().map(|it| format!("{it}\n")).collect::<String>(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Standard input is the file `stdin`, if one was written.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llm-extract"));
        command.args(arguments.split(' ')).current_dir(&self.folder).env_clear();
        if let Some((_, url)) = &self.server {
            command.envs([("LLAMACPP_BASE_URL", url), ("OPENAI_BASE_URL", url)]);
        }
        let stdin = std::fs::File::open(self.path("stdin"));
        command.stdin(stdin.map_or_else(|_| Stdio::null(), Stdio::from));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}
