//! An HTTP/1.1 server on a loopback port, which records requests and misbehaves on demand.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinHandle;

/// A request as the server saw it.
#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Complete,
    /// Closes the connection without ending the body.
    Drop,
    /// Says no more, until the client leaves.
    Hang,
}

#[derive(Clone, Debug)]
pub struct Response {
    /// `None` for no response at all.
    pub status: Option<u16>,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// The body goes out in chunks of this size, which may split a character.
    pub chunk_bytes: usize,
    pub end: End,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl ToString) -> Self {
        Self {
            status: Some(status),
            headers: vec![("content-type", content_type.to_owned())],
            body: body.to_string().into(),
            chunk_bytes: usize::MAX,
            end: End::Complete,
        }
    }

    pub fn json(status: u16, body: impl ToString) -> Self {
        Self::new(status, "application/json", body)
    }

    pub fn events(body: impl ToString) -> Self {
        Self { chunk_bytes: 7, ..Self::new(200, "text/event-stream", body) }
    }

    pub fn nothing(end: End) -> Self {
        Self { status: None, end, ..Self::json(200, "") }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub struct Server {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    state: Arc<State>,
    task: JoinHandle<()>,
}

type Handler = dyn Fn(&Received, usize) -> Response + Send + Sync;

struct State {
    handler: Box<Handler>,
    received: Mutex<Vec<Received>>,
    hanging: Notify,
    abandoned: Notify,
}

impl Server {
    /// Answers with `handler`, which is given each request and how many came before it.
    pub fn start(handler: impl Fn(&Received, usize) -> Response + Send + Sync + 'static) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(4096).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(State {
            handler: Box::new(handler),
            received: Mutex::default(),
            hanging: Notify::new(),
            abandoned: Notify::new(),
        });
        let shared = state.clone();
        let task = tokio::spawn(async move {
            loop {
                let (stream, _) = listener.accept().await.unwrap();
                tokio::spawn(serve(stream, shared.clone()));
            }
        });
        Self { url, state, task }
    }

    /// Gives the responses in order, and then the last one for ever.
    pub fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses: Vec<_> = responses.into_iter().collect();
        Self::start(move |_, index| responses[index.min(responses.len() - 1)].clone())
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.state.received.lock().unwrap().len()
    }

    /// Ends when a response has begun to hang.
    pub async fn hanging(&self) {
        self.state.hanging.notified().await;
    }

    /// Ends when a client has left a response that hangs.
    pub async fn abandoned(&self) {
        self.state.abandoned.notified().await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(stream: TcpStream, state: Arc<State>) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut stream = BufReader::new(stream);
    let request = read_request(&mut stream).await?;
    let index = {
        let mut received = state.received.lock().unwrap();
        received.push(request.clone());
        received.len() - 1
    };
    let response = (state.handler)(&request, index);

    if let Some(status) = response.status {
        let mut head =
            format!("HTTP/1.1 {status} \r\nconnection: close\r\ntransfer-encoding: chunked\r\n");
        head.extend(response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        stream.write_all((head + "\r\n").as_bytes()).await.ok()?;
        for chunk in response.body.chunks(response.chunk_bytes) {
            let size = format!("{:x}\r\n", chunk.len());
            stream.write_all(&[size.as_bytes(), chunk, b"\r\n"].concat()).await.ok()?;
        }
    }
    match response.end {
        End::Complete => stream.write_all(b"0\r\n\r\n").await.ok()?,
        End::Drop => {}
        End::Hang => {
            state.hanging.notify_one();
            _ = stream.read_u8().await;
            state.abandoned.notify_one();
        }
    }
    Some(())
}

async fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Received> {
    let mut lines = (&mut *stream).lines();
    let start = lines.next_line().await.ok()??;
    let mut words = start.split(' ').map(str::to_owned);
    let (method, path) = (words.next()?, words.next()?);
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |n| n.parse()).ok()?];
    stream.read_exact(&mut body).await.ok()?;
    Some(Received { method, path, headers, body: String::from_utf8(body).ok()? })
}
