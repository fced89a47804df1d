//! A hub on loopback, with a private model that has moved and whose branch moves on.

use std::sync::{Arc, Mutex};

use tiny_http::{Header, Request, Response, Server};

use super::endpoint::run;
use crate::harness::*;

/// Each request's path, and whether it bore the token.
type Log = Arc<Mutex<Vec<(String, bool)>>>;

fn serve(
    answer: impl Fn(&str, bool) -> (u16, Vec<(&'static str, String)>) + Send + 'static,
) -> (String, Log) {
    let server = Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let log = Log::default();
    let kept = log.clone();
    let respond = move |request: Request| {
        let has_token = request.headers().iter().any(|header| header.value == "Bearer hf_sesame");
        kept.lock().unwrap().push((request.url().into(), has_token));
        let (status, headers) = answer(request.url(), has_token);
        let mut reply = Response::from_string("{}").with_status_code(status);
        headers
            .into_iter()
            .for_each(|(name, value)| reply.add_header(Header::from_bytes(name, value).unwrap()));
        request.respond(reply).unwrap();
    };
    std::thread::spawn(move || server.incoming_requests().for_each(respond));
    (url, log)
}

#[test]
fn the_token_follows_redirects_within_the_hub_alone_and_all_files_are_of_one_commit() {
    let (storage, storage_log) = serve(|_, _| (200, Vec::new()));
    let (hub, hub_log) = serve(move |path, has_token| match path.strip_prefix("/old/") {
        _ if !has_token => (401, Vec::new()),
        Some(rest) => (307, vec![("Location", format!("/new/{rest}"))]),
        None => {
            (302, vec![("Location", format!("{storage}/blob")), ("X-Repo-Commit", "a".repeat(40))])
        }
    });
    let folder = Folder::with("f.csv", FIRMS).and("c.toml", "semantic.model = 'old/model'");
    let (_, message) =
        run(&folder, "dedupe f.csv -c c.toml", &[("HF_ENDPOINT", &hub), ("HF_TOKEN", "hf_sesame")]);
    // Everything was downloaded, and only then found to be no model.
    assert_has(&message, &["only plain BERT", &"a".repeat(40)]);

    let asked = hub_log.lock().unwrap();
    let fetched = storage_log.lock().unwrap();
    assert!(!fetched.is_empty() && fetched.iter().all(|(_, has_token)| !has_token));
    assert!(asked[2..].iter().all(|(path, _)| path.contains(&"a".repeat(40))), "{asked:?}");
    assert!(asked.iter().any(|(path, _)| path.ends_with("tokenizer_config.json")));
}
