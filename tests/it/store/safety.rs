//! Runs that are killed, cut off, or meet another.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use onefold::{Input, Job, Store};

use super::*;

const FIRST: &str = "sync a.jsonl --as-of 2026-01-01";
const SECOND: &str = "sync b.jsonl --snapshot --force --as-of 2026-01-02";

/// Its second batch has new, changed, unchanged and missing records.
fn site() -> Site {
    Site::with("a.jsonl", registry_part(0..3))
        .and("b.jsonl", registry_part(1..5).replace(" Road", " Rd"))
}

fn start(site: &Site, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_onefold"));
    command
        .current_dir(site.path(""))
        .args(site.on(arguments).split(' '))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// A server may still be committing for a client that has gone. Any writer waits for that.
fn settle(site: &Site) {
    Store::at(&site.store).erase(["no such record"]).unwrap_err();
}

#[test]
fn a_run_that_is_killed_leaves_the_state_before_it_or_after_it() {
    const POINTS: u32 = 30;
    let whole = site();
    let killed = site();
    for arguments in [FIRST, SECOND] {
        let before = whole.contents();
        let started = Instant::now();
        let run = start(&whole, arguments).wait_with_output().unwrap();
        assert!(run.status.success());
        let stages =
            run.stderr.lines().filter(|line| line.as_ref().unwrap().starts_with('[')).count();
        let length = started.elapsed();
        let after = whole.contents();
        let mut undone = 0;

        // As each stage starts, and then at even steps through the run and past its end.
        let points = (1..=stages).map(|stage| (stage, Duration::ZERO));
        for (stage, delay) in
            points.chain((0..POINTS).map(|point| (0, length * point / (POINTS - 3))))
        {
            let mut run = start(&killed, arguments);
            BufReader::new(run.stderr.as_mut().unwrap()).lines().take(stage).for_each(drop);
            thread::sleep(delay);
            run.kill().unwrap();
            run.wait().unwrap();
            settle(&killed);
            let state = killed.contents();
            assert!(state == before || state == after, "after {stage} stages and {delay:?}");
            undone += u32::from(state == before);
        }
        assert!(undone > 0);
        killed.prints(&killed.on(arguments));
        assert!(killed.contents() == after);
        // Each retry that got through was a run, and the feed goes by the runs' numbers.
        let runs = |site: &Site| site.sql("SELECT count(*) FROM onefold_runs");
        while runs(&whole) != runs(&killed) {
            whole.prints(&whole.on(arguments));
        }
    }
}

/// Passes a run's two connections on to the server, and cuts the one that writes after so many
/// bytes.
fn relay(listener: TcpListener, server: String, allowed: u64) {
    for (allowed, client) in [u64::MAX, allowed].into_iter().zip(listener.incoming()) {
        let client = client.unwrap();
        let server = TcpStream::connect(&server).unwrap();
        let mut replies = server.try_clone().unwrap();
        let mut back = client.try_clone().unwrap();
        [&client, &server].iter().for_each(|stream| stream.set_nodelay(true).unwrap());
        thread::spawn(move || io::copy(&mut replies, &mut back));
        let _ = io::copy(&mut (&client).take(allowed), &mut &server);
        let _ = [client, server].map(|stream| stream.shutdown(Shutdown::Both));
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_run_that_is_cut_off_from_the_server_leaves_the_state_before_it() {
    let site = site();
    site.prints(&site.on(FIRST));
    let before = site.dump();
    let address = site.store.split(['@', '/']).nth(3).unwrap().to_owned();
    let cuts = (0..).map(|step| 50 + step * step * 150).take_while(|&allowed| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = address.clone();
        let store = site.store.replace(&address, &listener.local_addr().unwrap().to_string());
        thread::spawn(move || relay(listener, server, allowed));
        let run = site.command(&format!("{SECOND} --store {store}")).output().unwrap();
        if !run.status.success() {
            let message = String::from_utf8_lossy(&run.stderr);
            assert!(
                run.status.code() == Some(1)
                    && message.contains("help")
                    && !message.contains("sesame"),
                "{message}"
            );
            settle(&site);
            assert!(site.dump() == before, "after {allowed} bytes");
        }
        !run.status.success()
    });
    assert!(cuts.count() >= 15);
    assert!(site.dump() != before);
}

#[test]
fn a_second_run_waits_or_is_refused_and_readers_go_on() {
    let site = Site::with("f.csv", FIRMS)
        .and("g.csv", "id,name\n6,Avocet Ltd\n")
        .and("h.csv", "id,name\n7,Curlew Ltd\n");
    site.sync("f.csv");
    let (is_inside, inside) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let job = Job::dedupe([Input::path(site.path("g.csv"))]).on_progress(move |progress| {
        if progress.stage == "cluster" {
            is_inside.send(()).unwrap();
            released.lock().unwrap().recv().unwrap();
        }
    });
    let job = job.sync(Store::at(&site.store));
    let first = thread::spawn(move || job.run().unwrap().new);
    inside.recv().unwrap();

    let refusal = site.command(&site.on("sync h.csv --wait 0")).assert().code(1);
    assert_has(
        &String::from_utf8_lossy(&refusal.get_output().stderr),
        &["another run is writing", "--wait"],
    );
    assert_eq!(Store::at(&site.store).counts().unwrap().records, 5);
    let mut second = start(&site, "sync h.csv --wait 600");
    BufReader::new(second.stderr.as_mut().unwrap()).lines().next();
    release.send(()).unwrap();
    assert!(second.wait().unwrap().success() && first.join().unwrap() == 1);
    assert_eq!(site.clusters(), "1:1 2:1 3:2 4:2 5:3 6:4 7:5");
}

#[test]
fn first_runs_that_start_together_all_get_their_turn() {
    let site = Site::with("f.csv", FIRMS);
    let runs = ["a", "b", "c", "d"]
        .map(|source| start(&site, &format!("sync f.csv --wait 600 --source {source}")));
    for run in runs.map(|run| run.wait_with_output().unwrap()) {
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    }
    assert_eq!(site.sql("SELECT record_count FROM clean ORDER BY cluster_id"), "8 | 8 | 4");
}

#[test]
fn results_that_cannot_be_written_leave_the_store_as_it_was() {
    let site = Site::with("f.csv", FIRMS)
        .and("g.csv", "id,name\n6,Avocet Ltd\n")
        .and("taken/summary.json/file", "");
    let before = site.sync("f.csv").dump();
    for folder in ["f.csv/out", "taken"] {
        site.command(&site.on(&format!("sync g.csv -o {folder}"))).assert().code(1);
        assert!(site.dump() == before);
    }
}
