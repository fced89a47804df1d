//! The server. The Python tests check it against its description and the reconciliation schemas.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::*;

const TOKEN: &str = "0123456789abcdef";

pub struct Service {
    process: Child,
    host: String,
}

impl Service {
    pub fn start(folder: &Folder, arguments: &str, token: &str) -> Self {
        Self::start_by(Command::new(env!("CARGO_BIN_EXE_onefold")), folder, arguments, token)
    }

    fn start_by(mut command: Command, folder: &Folder, arguments: &str, token: &str) -> Self {
        command
            .current_dir(folder.path(""))
            .args(["serve", "--port", "0"])
            .args(arguments.split(' '));
        let mut process =
            command.env("ONEFOLD_TOKEN", token).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { host: line.split('/').nth(2).expect(&line).into(), process }
    }

    /// `line` is a method and a path. Headers may name another host.
    fn request(&self, line: &str, headers: &str, body: &str) -> String {
        let host = if headers.contains("Host") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.host)
        };
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        // A refusal may come before all is sent, and end the connection early.
        let _ = write!(
            stream,
            "{line} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut reply = String::new();
        let _ = stream.read_to_string(&mut reply);
        reply
    }

    #[track_caller]
    pub fn json(&self, line: &str, body: &Value) -> Value {
        let reply =
            self.request(line, "", &if body.is_null() { String::new() } else { body.to_string() });
        assert_has(&reply, &["200 OK"]);
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn a_query_gets_the_answer_of_match_with_the_same_model_alone_or_in_a_batch() {
    let registry = registry();
    let rows = Vec::from_iter(
        registry.lines().map(|row| row.replacen("\"name\"", "\"payee\"", 1)).take(150),
    );
    let folder = Folder::with("q.jsonl", rows.join("\n"))
        .and("r.jsonl", Vec::from_iter(registry.lines().skip(150)).join("\n"));
    let matches = folder.run("match q.jsonl r.jsonl").table("matches");
    let service = Service::start(&folder, "r.jsonl --model out/model.json", "");

    let records =
        Vec::from_iter(rows.iter().map(|row| serde_json::from_str::<Value>(row).unwrap()));
    let batch = service.json("POST /match", &json!(records));
    let chances = matches.column("match_probability").unwrap().f64().unwrap().clone();
    for (at, id) in texts(&matches, "match_id").iter().enumerate() {
        assert_eq!(batch[at]["match_id"].as_str().unwrap_or("null"), id);
        assert_eq!(batch[at]["match_probability"].as_f64(), chances.get(at));
        assert_eq!(service.json("POST /match", &records[at]), batch[at]);
    }
    assert!(texts(&matches, "status").iter().filter(|status| *status == "match").count() > 10);
}

#[test]
fn an_entry_is_fetched_and_previewed_as_text() {
    let folder =
        Folder::with("r.csv", "id,Company\n<i>,<script>Orr</script> Ltd\nb,Brook Dental Care\n");
    let service = Service::start(&folder, "r.csv", "");
    assert_eq!(service.json("GET /health", &Value::Null)["entries"], 2);
    assert_eq!(
        service.json("POST /match", &json!({ "name": "Brook Dental Care" }))["match_id"],
        "b"
    );
    assert_eq!(
        service.json("GET /entities/b", &Value::Null)["record"]["Company"],
        "Brook Dental Care"
    );
    let preview = service.request("GET /reconcile/preview?id=%3Ci%3E", "", "");
    assert_has(&preview, &["&#60;script&#62;Orr", "default-src 'none'"]);
    assert!(!preview.contains("<script>") && !preview.contains("<i>"));
}

#[test]
fn what_is_wrong_or_too_large_is_refused_with_its_mend() {
    let folder = payments();
    let service = Service::start(&folder, "firms.csv", "");
    for (line, body, expected) in [
        ("POST /match", "{".into(), ["400", "EOF"]),
        ("POST /match", r#"{"nmae": "Orr"}"#.into(), ["400", "`name`"]),
        ("POST /match?top=99", "\"Orr\"".into(), ["400", "1 to 20"]),
        ("POST /match", json!(vec!["Orr"; 1001]).to_string(), ["413", "at most 1000"]),
        ("POST /match", json!({ "name": ["x".repeat(2001)] }).to_string(), ["413", "2000 bytes"]),
        ("POST /match", " ".repeat((1 << 20) + 1), ["413", "1048576 bytes"]),
        ("POST /reconcile", "queries=[]".into(), ["400", "q0"]),
        ("POST /reconcile", "query=Orr".into(), ["400", "neither"]),
        (
            "POST /reconcile",
            r#"extend={"ids":["a"],"properties":[{"id":"postcod"}]}"#.into(),
            ["400", "`postcode`"],
        ),
        ("GET /entities/z", String::new(), ["404", "no entry"]),
    ] {
        assert_has(&service.request(line, "", &body), &[expected[0], expected[1], "help"]);
    }
}

#[test]
fn only_named_origins_and_this_host_are_answered() {
    let folder = payments();
    let service = Service::start(&folder, "firms.csv --allow-origin http://127.0.0.1:3333/", "");
    let named = "Origin: http://127.0.0.1:3333\r\n";
    let allowed = "access-control-allow-origin: http://127.0.0.1:3333";
    assert_has(&service.request("GET /reconcile", named, ""), &["200 OK", allowed]);
    assert_has(
        &service.request(
            "OPTIONS /match",
            &format!("{named}Access-Control-Request-Method: POST\r\n"),
            "",
        ),
        &[allowed],
    );
    for headers in
        ["Origin: http://other.example\r\n", "Origin: null\r\n", "Host: other.example\r\n"]
    {
        let reply = service.request("GET /entities/a", headers, "");
        assert!(
            reply.contains("403")
                && !reply.contains("Alderney")
                && !reply.contains("allow-origin:"),
            "{reply}"
        );
    }
    folder.fails("serve firms.csv --port 0 --allow-origin *", &["no origin"]);
}

#[test]
fn a_token_is_needed_beyond_loopback_and_then_with_every_request() {
    let folder = payments();
    folder.fails("serve firms.csv --port 0 --host 0.0.0.0", &["needs a token", "ONEFOLD_TOKEN"]);
    let service = Service::start(&folder, "firms.csv", TOKEN);
    let bearer = |token| format!("Authorization: Bearer {token}\r\n");
    assert_has(&service.request("GET /health", &bearer(TOKEN), ""), &["200 OK"]);
    for (line, headers) in [
        ("GET /health", String::new()),
        ("GET /health", bearer("0")),
        ("GET /token/0/health", String::new()),
    ] {
        assert_has(&service.request(line, &headers, ""), &["401"]);
    }
    let manifest = service.json(&format!("GET /token/{TOKEN}/reconcile?callback=f"), &json!(null));
    assert_has(
        manifest["preview"]["url"].as_str().unwrap(),
        &[&format!("/token/{TOKEN}/reconcile/preview")],
    );
}

#[test]
fn a_column_of_the_models_queries_replaces_one_with_the_registers_header() {
    let folder = payments();
    let service = Service::start(folder.run(MATCH), "firms.csv --model out/model.json", "");
    let batch = json!([{ "name": "Orr Tapley & Sons", "payee": "Alderney Valves" }, { "name": null, "amount": 7 }]);
    let answers = service.json("POST /match", &batch);
    assert_eq!([&answers[0]["match_id"], &answers[1]["status"]], ["a", "none"]);
}

#[cfg(unix)]
#[test]
fn more_stalled_connections_than_it_can_hold_shut_nobody_out() {
    let folder = payments();
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -n 48; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_onefold")]);
    let service = Service::start_by(shell, &folder, "firms.csv", "");
    let _stalled = Vec::from_iter((0..100).map(|_| TcpStream::connect(&service.host).unwrap()));
    assert_eq!(service.json("GET /health", &Value::Null)["entries"], 5);
}

fn reconcile(service: &Service, field: &str, value: Value) -> Value {
    let form = form_urlencoded::Serializer::new(String::new())
        .append_pair(field, &value.to_string())
        .finish();
    let reply = service.request("POST /reconcile", "", &form);
    assert_has(&reply, &["200 OK"]);
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn a_number_beyond_32_bits_goes_to_openrefine_as_text() {
    let numbers = [51824753556_i64, 2147483648, 2147483647, -2147483648, -2147483649];
    let entry = json!({ "id": "a", "name": "Orr Valves Ltd", "numbers": numbers });
    let folder = Folder::with("r.jsonl", entry.to_string());
    let service = Service::start(&folder, "r.jsonl", "");
    let request = json!({ "ids": ["a"], "properties": [{ "id": "numbers" }] });
    assert_eq!(
        reconcile(&service, "extend", request)["rows"]["a"]["numbers"],
        json!([
            { "str": "51824753556" },
            { "str": "2147483648" },
            { "int": 2147483647 },
            { "int": -2147483648 },
            { "str": "-2147483649" },
        ])
    );
}

#[test]
fn a_long_cell_costs_no_query_of_its_batch_an_answer() {
    let folder = payments();
    let service = Service::start(&folder, "firms.csv", "");
    let long = "€".repeat(5000);
    let batch = json!({
        "q0": { "query": long },
        "q1": { "query": "Alderney Valves", "properties": [{ "pid": "postcode", "v": [long, long] }] },
        "q2": { "query": "Orr Tapley & Sons" },
    });
    let results = reconcile(&service, "queries", batch);
    assert_eq!(results["q0"], json!({ "result": [] }));
    assert_eq!(["q1", "q2"].map(|query| &results[query]["result"][0]["id"]), ["a", "d"]);
}

#[test]
fn a_preview_is_found_by_an_id_as_openrefine_or_a_form_writes_it() {
    let entries = "id,name\nM&S,Marks Ltd\nM,Moor Ltd\nA+B,Plus Ltd\nA B,Space Ltd\nC D,Form Ltd\n5%,Rate Ltd\nN#1,Hash Ltd\n";
    let folder = Folder::with("r.csv", entries);
    let service = Service::start(&folder, "r.csv", "");
    for (written, expected) in [
        ("M&S", "Marks"),
        ("M%26S", "Marks"),
        ("M&lang=en", "Moor"),
        ("A+B", "Plus"),
        ("A%20B", "Space"),
        ("C+D", "Form"),
        ("5%25", "Rate"),
        ("N%231", "Hash"),
        // A browser keeps `#1` to itself, and shows the element of that id.
        ("N", "<table id=\"1\">"),
        ("Z", "404"),
    ] {
        assert_has(
            &service.request(&format!("GET /reconcile/preview?id={written}"), "", ""),
            &[expected],
        );
    }
}
