//! The review page, and the queue as CSV.

mod audit;
pub mod clusters;
pub mod learning;
mod queue;
mod sharing;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::harness::*;

const RUN: &str = "dedupe f.csv -c c.toml";

pub struct Server {
    process: Child,
    host: String,
    /// What each path begins with: the part of the address that holds the token.
    prefix: String,
}

impl Server {
    fn start(folder: &Folder, options: &[&str]) -> Self {
        Self::of(&[&[folder.path("out").to_str().unwrap()], options].concat())
    }

    pub fn of(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_onefold"));
        let reviewer =
            if arguments.contains(&"--reviewer") { &[][..] } else { &["--reviewer", "=me"] };
        command.arg("review").args(reviewer).args(arguments);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.split(' ').find_map(|word| word.strip_prefix("http://")).expect(&line);
        let (host, prefix) = url.trim_end_matches('/').split_at(url.find('/').unwrap());
        Self { host: host.into(), prefix: prefix.into(), process }
    }

    /// `target` is a method and a path, before which the token is put.
    fn request(&self, target: &str, headers: &str, body: &str) -> String {
        self.send(&target.replacen(' ', &format!(" {}", self.prefix), 1), headers, body)
    }

    fn send(&self, target: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut reply = String::new();
        write!(
            stream,
            "{target} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    pub fn page(&self) -> String {
        self.get("/")
    }

    pub fn get(&self, path: &str) -> String {
        self.request(&format!("GET {path}"), &format!("Host: {}", self.host), "")
    }

    pub fn form(&self, answer: &str) -> String {
        let page = self.page();
        let turn = page.split("name=\"turn\" value=\"").nth(1).unwrap().split('"').next().unwrap();
        format!("turn={turn}&answer={answer}")
    }

    pub fn post(&self, form: &str) -> String {
        self.request("POST /", &format!("Host: {0}\r\nOrigin: http://{0}", self.host), form)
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

/// The cells of an exported file in which none has a comma before the `label`.
fn exported(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(folder.path(name)).unwrap();
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

/// Fills in each `label` of such a file, given the two ids.
fn label(folder: &Folder, name: &str, answer: impl Fn(&str, &str) -> &'static str) {
    let mut lines = exported(folder, name);
    lines[1..].iter_mut().for_each(|cells| cells[4] = answer(&cells[1], &cells[3]).into());
    std::fs::write(
        folder.path(name),
        String::from_iter(lines.iter().map(|cells| cells.join(",") + "\n")),
    )
    .unwrap();
}
