//! A service like OpenAI's, and a hub, on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::harness::*;

const KEY: &str = "sk-sesame";
const TICKETS: &str =
    "id,text\n1,car broken\n2,Automobile kaputt!\n3,lunch cold\n4,MEAL chilly\n5,car broken\n";

struct Service {
    url: String,
    /// The inputs of each request.
    asked: Arc<Mutex<Vec<Vec<String>>>>,
}

impl Service {
    /// It holds requests to OpenAI's documented limits, and gives the first `faults` in place of
    /// replies.
    fn start(mut faults: Vec<(u16, Value)>) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let asked = Arc::<Mutex<Vec<_>>>::default();
        let service =
            Self { url: format!("http://{}/v1", server.server_addr()), asked: asked.clone() };
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let inputs: Vec<String> =
                    serde_json::from_value(body["input"].clone()).unwrap_or_default();
                let key = request
                    .headers()
                    .iter()
                    .find(|header| header.field.equiv("Authorization"))
                    .map(|header| header.value.to_string());
                let fits = (1..=2048).contains(&inputs.len())
                    && inputs.iter().all(|input| (1..=8192).contains(&input.len()))
                    && inputs.concat().len() <= 300_000;
                let refusal = |message: String| json!({ "error": { "message": message, "type": "invalid_request_error" } });
                let (status, reply) = match () {
                    _ if request.url() != "/v1/embeddings" => {
                        (404, refusal("no such route".into()))
                    }
                    _ if key != Some(format!("Bearer {KEY}")) => {
                        (401, refusal(format!("Incorrect API key provided: {key:?}")))
                    }
                    _ if !fits || body["model"] != "small" => (400, refusal("past a limit".into())),
                    _ if !faults.is_empty() => faults.remove(0),
                    _ => (
                        200,
                        json!({ "object": "list", "data": Vec::from_iter(inputs.iter().enumerate().rev().map(item)) }),
                    ),
                };
                asked.lock().unwrap().push(inputs);
                let soon = Header::from_bytes("Retry-After", "0").unwrap();
                request
                    .respond(
                        Response::from_string(reply.to_string())
                            .with_status_code(status)
                            .with_header(soon),
                    )
                    .unwrap();
            }
        });
        service
    }

    fn folder(&self, records: &str) -> Folder {
        let config = format!(
            "[semantic]\nendpoint = '{}'\nmodel = 'small'\nkey_variable = 'KEY'\nbatch_size = 3\ncolumns = ['text']\n\
            replacements = {{ kaputt = 'wrecked' }}\n[[comparisons]]\ncolumns = ['text']\npreset = 'semantic'",
            self.url
        );
        Folder::with("f.csv", records).and("c.toml", config)
    }

    fn take_asked(&self) -> Vec<Vec<String>> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn item((index, text): (usize, &String)) -> Value {
    let count = |words: [&str; 2]| {
        words.map(|word| text.matches(word).count()).iter().sum::<usize>() as f64
    };
    json!({ "object": "embedding", "index": index, "embedding": [count(["car", "automobile"]), count(["lunch", "meal"]), 0.1] })
}

pub fn run(folder: &Folder, arguments: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = folder.command(&format!("{arguments} -o out"));
    let output = command
        .env_clear()
        .env("ONEFOLD_CACHE", folder.path("cache"))
        .env("KEY", KEY)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stderr).into_owned())
}

const DEDUPE: &str = "dedupe f.csv -c c.toml";

#[test]
fn texts_are_cleaned_batched_retried_put_in_order_and_embedded_once() {
    let service = Service::start(vec![(429, json!({})), (503, json!({}))]);
    let folder = service.folder(TICKETS);
    assert_eq!(run(&folder, DEDUPE, &[]).0, 0);
    assert_eq!(folder.groups(), "1 2 5 | 3 4");
    let first = ["automobile wrecked", "car broken", "lunch cold"];
    assert_eq!(service.take_asked(), [&first[..], &first, &first, &["meal chilly"]]);

    let folder = folder.and("f.csv", format!("{TICKETS}6,meal late\n"));
    run(&folder, DEDUPE, &[]);
    assert_eq!(service.take_asked(), [["meal late"]]);
    assert_eq!(folder.json("summary.json")["embeddings"], json!({ "texts": 5, "embedded": 1 }));
    std::fs::remove_dir_all(folder.path("cache")).unwrap();
    assert_has(&folder.prints("explain out 1 2"), &["cosine_0.95"]);
    assert!(service.take_asked().is_empty() && !folder.text("config.toml").contains(KEY));
}

#[test]
fn a_store_asks_only_for_new_texts_even_without_the_cache() {
    let service = Service::start(Vec::new());
    let folder = service.folder(TICKETS).and("g.csv", "id,text\n6,car broken\n7,meal late\n");
    run(&folder, "sync f.csv -c c.toml --store s.db", &[]);
    service.take_asked();
    std::fs::remove_dir_all(folder.path("cache")).unwrap();
    run(&folder, "sync g.csv --store s.db", &[]);
    assert_eq!(folder.groups(), "1 2 5 6 | 3 4 7");
    std::fs::remove_dir_all(folder.path("cache")).unwrap();
    assert_eq!(run(&folder, "sync --retrain --store s.db", &[]).0, 0);
    assert_eq!(service.take_asked(), [["meal late"]]);
}

#[test]
fn a_long_text_is_sent_whole_in_chunks() {
    let service = Service::start(Vec::new());
    let long = "é ".repeat(150_000) + "car";
    let folder = service.folder(&format!("id,text\n1,{long}\n2,lunch\n"));
    let config =
        std::fs::read_to_string(folder.path("c.toml")).unwrap().replace("batch_size = 3", "");
    assert_eq!(run(&folder.and("c.toml", config), DEDUPE, &[]).0, 0);
    assert_eq!(service.take_asked().concat().join(" "), format!("lunch {long}"));
}

#[test]
fn a_reply_without_indexes_is_in_the_order_of_the_texts() {
    let [car, lunch] =
        [[1.0, 0.0, 0.1], [0.0, 1.0, 0.1]].map(|vector| json!({ "embedding": vector }));
    let folder = Service::start(vec![(200, json!({ "data": [car, car, lunch] }))]).folder(TICKETS);
    assert_eq!(run(&folder, DEDUPE, &[]).0, 0);
    assert_eq!(folder.groups(), "1 2 5 | 3 4");
}

#[test]
fn a_failure_is_named_and_the_key_is_not() {
    let one = json!({ "data": [{ "index": 0, "embedding": [1.0] }] });
    for (faults, key, parts) in [
        (vec![], "sk-other", ["401", "put a valid key in KEY"]),
        (vec![(500, json!({})); 7], KEY, ["500", "again later"]),
        (vec![(200, one)], KEY, ["each of 3 texts", "OpenAI-compatible"]),
        (vec![(200, json!("<html>"))], KEY, ["no embeddings", "/v1/embeddings"]),
    ] {
        let folder = Service::start(faults).folder(TICKETS);
        let (status, message) = run(&folder, DEDUPE, &[("KEY", key)]);
        assert_has(&message, &parts);
        assert!(status == 1 && !message.contains(key) && !folder.path("out").exists(), "{message}");
    }
}

#[test]
fn the_hub_is_asked_only_with_the_flag_and_a_missing_model_is_named() {
    let hub = Service::start(Vec::new());
    let folder = Folder::with("f.csv", FIRMS);
    assert_eq!(run(&folder, "dedupe f.csv", &[("HF_ENDPOINT", &hub.url)]).0, 0);
    assert!(hub.take_asked().is_empty() && !folder.path("cache").exists());
    let (status, message) = run(&folder, "dedupe f.csv --semantic", &[("HF_ENDPOINT", &hub.url)]);
    assert_eq!(status, 1);
    assert_has(
        &message,
        &["/v1/sentence-transformers/all-MiniLM-L6-v2/resolve/main/config.json", "404", "folder"],
    );

    let folder = folder.and("m/config.json", r#"{"model_type":"mpnet"}"#);
    for (model, part) in [("./n", "no such folder"), ("m", "only plain BERT")] {
        std::fs::write(folder.path("c.toml"), format!("semantic.model = '{model}'")).unwrap();
        let (status, message) = run(&folder, DEDUPE, &[("HF_ENDPOINT", &hub.url)]);
        assert!(status == 2 && message.contains(part), "{message}");
    }
}
