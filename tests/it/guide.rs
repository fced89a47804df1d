//! The examples of the README and the tuning guide, run on the bundled registries.

use std::fs;

use crate::harness::*;

/// A line `...` stands for any lines.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn each_command_prints_what_the_guide_shows() {
    let guide = fs::read_to_string(project_file("docs/tuning.md")).unwrap();
    let truth = fs::read(project_file("tests/data/registry/truth.csv")).unwrap();
    let folder = Folder::with("records.jsonl", registry()).and("truth.csv", truth);
    let blocks = guide.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() >= 6);
    for example in examples {
        let lines: Vec<&str> = example.lines().collect();
        let (command, file) = lines[0]
            .split_once(" > ")
            .map_or((lines[0], None), |(command, file)| (command, Some(file)));
        let mut printed = match command.strip_prefix("printf ") {
            Some(quoted) => quoted.trim_matches('\'').replace("\\n", "\n"),
            None => folder.prints(command.strip_prefix("onefold ").unwrap()),
        };
        if let Some(file) = file {
            fs::write(folder.path(file), std::mem::take(&mut printed)).unwrap();
        }
        assert!(fits(&lines[1..], &printed.lines().collect::<Vec<_>>()), "$ {command}\n{printed}");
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
