//! The review page, and the queue as CSV.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::harness::*;

pub struct Server {
    process: Child,
    host: String,
}

impl Server {
    fn start(folder: &Folder, options: &[&str]) -> Self {
        Self::of(&[&[folder.path("out").to_str().unwrap()], options].concat())
    }

    pub fn of(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_onefold"));
        command.args(["review", "--reviewer", "=me"]).args(arguments);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { host: line.split('/').nth(2).expect(&line).into(), process }
    }

    fn request(&self, method: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut reply = String::new();
        write!(
            stream,
            "{method} / HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    pub fn page(&self) -> String {
        self.request("GET", &format!("Host: {}", self.host), "")
    }

    fn form(&self, answer: &str) -> String {
        let page = self.page();
        let turn = page.split("name=\"turn\" value=\"").nth(1).unwrap().split('"').next().unwrap();
        format!("turn={turn}&answer={answer}")
    }

    fn post(&self, form: &str) -> String {
        self.request("POST", &format!("Host: {0}\r\nOrigin: http://{0}", self.host), form)
    }

    #[track_caller]
    pub fn answer(&self, answer: &str) {
        assert_has(&self.post(&self.form(answer)), &["303"]);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

const RUN: &str = "dedupe f.csv -c c.toml";

#[test]
fn answers_are_saved_at_once_can_be_undone_and_bind_the_next_run() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    assert_has(
        &server.page(),
        &["0 of 2 decided", "clusters 1 (2 records) and 2 (1 record)", "<mark>q</mark>"],
    );
    server.answer("different");
    assert_has(
        &folder.text("decisions.csv"),
        &["label,reviewer,decided_at\n", ",different,'=me,20"],
    );
    server.answer("undo");
    assert_eq!(folder.text("decisions.csv").lines().count(), 1);
    server.answer("skip");
    let form = server.form("same");
    assert_has(&server.post(&form), &["303"]);
    assert_has(
        &server.post(&form),
        &["409", "out of date", "1 of 2 decided, 1 skipped", "Nothing is left"],
    );

    assert_has(&Server::start(&folder, &[]).page(), &["1 of 2 decided, 0 skipped", "clusters 1 "]);
    assert_eq!(folder.run(RUN).groups(), "1 2 | 3 | 4 5 | 6");
}

#[test]
fn other_origins_and_host_names_are_refused() {
    let folder = doubtful();
    let server = Server::start(folder.run(RUN), &[]);
    let host = &server.host;
    let form = server.form("same");
    for headers in [
        format!("Host: {}", host.replace("127.0.0.1", "other.example")),
        format!("Host: {host}\r\nOrigin: http://other.example"),
        format!("Host: {host}\r\nOrigin: null"),
        format!("Host: {host}\r\nSec-Fetch-Site: cross-site"),
        "Accept: */*".into(),
    ] {
        for method in ["GET", "POST"] {
            assert_has(server.request(method, &headers, &form).lines().next().unwrap(), &["403"]);
        }
    }
    assert_has(&server.post("answer=same"), &["400"]);
    assert!(!folder.path("out/decisions.csv").exists());
}

#[test]
fn the_queue_goes_out_and_comes_back_with_its_text_intact() {
    let rows = "id,a,b\n=1,x,<b>p\n007,x,=q\n3,y,p\n4,y,q\n";
    let folder = doubtful().and("f.csv", rows);
    assert_has(
        &Server::start(folder.run(RUN), &["--calibrate"]).page(),
        &["Calibration", "0 of 2 decided"],
    );
    folder.prints("review out --export queue.csv");
    folder.fails("review out --export queue.csv", &["exists"]);
    folder.fails("review out --export queue.xlsx", &["CSV"]);
    let queue = std::fs::read_to_string(folder.path("queue.csv")).unwrap();
    assert_has(
        &queue,
        &[
            "label,match_probability,records_l,records_r,a_l,a_r,b_l,b_r,id_2_l",
            ",'=1,",
            "'=q",
            ",0.3000,",
        ],
    );

    let label =
        |line: &str| if line.contains("007") { line.replace(",,", ",Same,") } else { line.into() } + "\r\n";
    let folder = folder.and("queue.csv", queue.lines().map(label).collect::<String>());
    (0..2).for_each(|_| drop(folder.prints("review out --import queue.csv")));
    assert_eq!(folder.text("decisions.csv").lines().count(), 2);
    assert_eq!(folder.run(RUN).groups(), "3 | 4 | =1 007");
}

#[test]
fn calibration_draws_200_pairs_from_the_surest_to_the_least_likely() {
    let folder = Folder::with("r.jsonl", registry());
    folder.run("dedupe r.jsonl").prints("review out --calibrate --export pairs.csv");
    let drawn = std::fs::read_to_string(folder.path("pairs.csv")).unwrap();
    let chances: Vec<f64> = drawn
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(5).unwrap().parse().unwrap())
        .collect();
    assert_eq!(chances.len(), 200);
    for range in [0.0..0.001, 0.001..0.5, 0.5..0.999, 0.999..1.1] {
        assert!(chances.iter().filter(|&chance| range.contains(chance)).count() >= 20, "{range:?}");
    }
}
