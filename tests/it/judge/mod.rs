//! A language model as the judge, played by a chat service on loopback.

mod answers;
mod failures;
mod lookup;
mod store;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::harness::*;

/// Pairs that share `a` have the probability 0.3 unless they share `b` too.
const CONFIG: &str = "\
model = { prior = 0.011, classes = [] }
blocking = [{ rule = 'key', columns = ['a'] }]
comparisons = [
    { columns = ['a'], levels = [{ test = 'exact' }], m = { exact = 0.9 }, u = { exact = 0.01 } },
    { columns = ['b'], levels = [{ test = 'exact' }], m = { exact = 0.6 }, u = { exact = 0.0667 } },
]
";

/// Makes doubtful pairs of records: 0 and 1, 2 and 3, and so on.
fn pairs(count: usize) -> Folder {
    let row = |id: usize| format!("{id},a{},b{id},private\n", id / 2);
    let records = format!("id,a,b,note\n{}", String::from_iter((0..2 * count).map(row)));
    Folder::with("f.csv", records).and("c.toml", CONFIG)
}

enum Reply {
    Says(String),
    Refuses(u16, String),
    Hangs,
}

fn labelled(is_same: bool, reason: &str) -> Reply {
    let label = if is_same { "same" } else { "different" };
    Reply::Says(json!({ "label": label, "reason": reason }).to_string())
}

/// Records are the same if they share `a`.
fn truthfully(question: &Question) -> Reply {
    labelled(question.agree("a"), &format!("=I <b>read</b> {}", question.pair["left"]["b"]))
}

#[derive(Clone)]
struct Question {
    /// How many requests came before this one.
    number: usize,
    request: Value,
    pair: Value,
    authorization: Option<String>,
}

impl Question {
    fn agree(&self, column: &str) -> bool {
        self.pair["left"][column] == self.pair["right"][column]
    }
}

struct Service {
    url: String,
    asked: Arc<Mutex<Vec<Question>>>,
}

impl Service {
    fn start(answer: impl Fn(&Question) -> Reply + Send + 'static) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let service =
            Self { url: format!("http://{}/v1", server.server_addr()), asked: Arc::default() };
        let asked = service.asked.clone();
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (number, mut incoming) in server.incoming_requests().enumerate() {
                assert_eq!(incoming.url(), "/v1/chat/completions");
                let request: Value = serde_json::from_reader(incoming.as_reader()).unwrap();
                let last = request["messages"].as_array().unwrap().last().unwrap();
                let pair = serde_json::from_str(last["content"].as_str().unwrap()).unwrap();
                let key =
                    incoming.headers().iter().find(|header| header.field.equiv("Authorization"));
                let authorization = key.map(|header| header.value.to_string());
                let question = Question { number, request, pair, authorization };
                asked.lock().unwrap().push(question.clone());
                let (status, body) = match answer(&question) {
                    Reply::Says(text) => {
                        (200, json!({ "choices": [{ "message": { "content": text } }] }))
                    }
                    Reply::Refuses(status, text) => {
                        (status, json!({ "error": { "message": text } }))
                    }
                    Reply::Hangs => {
                        unanswered.push(incoming);
                        continue;
                    }
                };
                let response = Response::from_string(body.to_string()).with_status_code(status);
                let soon = Header::from_bytes("Retry-After", "0").unwrap();
                incoming.respond(response.with_header(soon)).unwrap();
            }
        });
        service
    }

    /// Adds the flags that name this judge to a command.
    fn on(&self, command: &str) -> String {
        format!("{command} --judge {} --judge-model mock", self.url)
    }

    fn dedupe(&self) -> String {
        self.on("dedupe f.csv -c c.toml")
    }

    fn take_asked(&self) -> Vec<Question> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn summary(folder: &Folder) -> Value {
    folder.json("summary.json")
}

fn warnings(folder: &Folder) -> String {
    summary(folder)["warnings"].to_string()
}
