//! The examples of the README and the guides, run on the bundled registries, and the manual's links.

use std::fs;
use std::path::Path;

use crate::harness::*;

/// A line `...` stands for any lines.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

/// Runs a line of a guide in a shell, and gives all that it prints but the lines of progress.
#[cfg(unix)]
fn run_in_shell(folder: &Folder, line: &str) -> (bool, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_onefold")).parent().unwrap();
    let run = std::process::Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {line}")])
        .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let printed = String::from_utf8(run.stdout).unwrap();
    let lines = printed.split_inclusive('\n').filter(|line| !line.starts_with('['));
    (run.status.success(), lines.collect())
}

#[test]
#[cfg(unix)]
fn each_command_prints_what_its_guide_shows() {
    let truth = fs::read(project_file("tests/data/registry/truth.csv")).unwrap();
    for name in ["deduplicate", "master", "match", "spend", "store"] {
        let guide = fs::read_to_string(project_file(&format!("docs/guides/{name}.md"))).unwrap();
        let folder = Folder::with("records.jsonl", registry()).and("truth.csv", &truth);
        let folder = folder.and_all("payments", "tests/data/spend/payments");
        let blocks = guide.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
        let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(examples.len() >= 4);
        for example in examples {
            let lines: Vec<&str> = example.lines().collect();
            let (succeeded, printed) = run_in_shell(&folder, lines[0]);
            assert!(
                succeeded != example.contains("\nerror: ")
                    && fits(&lines[1..], &Vec::from_iter(printed.lines())),
                "$ {}\n{printed}",
                lines[0]
            );
        }
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_its_heading() {
    let anchor_of = |heading: &str| {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
    };
    let pages = glob::glob(&project_file("docs/**/*.md")).unwrap().flatten();
    for page in pages.chain([project_file("README.md").into()]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{page:?}: {link}");
        }
    }
}

#[test]
fn the_example_has_the_clusters_and_names_that_the_readme_shows() {
    let folder =
        Folder::with("s.jsonl", fs::read(project_file("examples/suppliers.jsonl")).unwrap());
    let clusters = texts(&folder.run("dedupe s.jsonl").table("clusters"), "cluster_id");
    let merged_names = texts(&folder.table("deduplicated"), "name");
    let readme = fs::read_to_string(project_file("README.md")).unwrap();
    let mut shown = 0;
    for line in readme.lines() {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        let ["", id, _, _, cluster, name, ""] = cells[..] else { continue };
        let (Ok(id), Ok(number)) = (id.parse::<usize>(), cluster.parse::<usize>()) else {
            continue;
        };
        assert_eq!(clusters[id - 1], cluster, "{line}");
        assert!(name.is_empty() || name == merged_names[number - 1], "{line}");
        shown += 1;
    }
    assert!(shown >= 6);
}
