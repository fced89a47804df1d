//! Input that must be refused, or set aside, with its place named.

use onefold::polars::prelude::*;

use crate::harness::*;

#[test]
fn a_broken_line_is_named_or_on_request_set_aside() {
    for (name, text, line, broken) in [
        ("f.csv", "id,name\n1,Avocet\n\n2,Bittern,Hull\n3,Curlew\n", 4, "2,Bittern,Hull"),
        ("f.csv", "id,name,town\r\n1,Avocet,\r\n2\r\n3,Curlew,\r\n", 3, "2"),
        ("f.csv", "id,name\n1,Avocet\n2,\"Bittern\n3,Curlew\n", 3, "2,\"Bittern"),
        (
            "f.jsonl",
            "{\"id\":1,\"name\":\"Avocet\"}\n{\"id\":2,\n{\"id\":3,\"name\":\"Curlew\"}",
            2,
            "{\"id\":2,",
        ),
        ("f.jsonl", "7\n{\"id\":1,\"name\":\"Avocet\"}\n{\"id\":3,\"name\":\"Curlew\"}", 1, "7"),
    ] {
        let folder = Folder::with(name, text);
        folder.refuses(&format!("dedupe {name}"), &[&format!("{name}, line {line}:"), "--rejects"]);
        assert_eq!(folder.run(&format!("dedupe {name} --rejects")).groups(), "1 | 3");
        assert_eq!(folder.json("summary.json")["rejected_lines"], 1);
        let reject = csv::Reader::from_path(folder.path("out/rejects.csv"))
            .unwrap()
            .records()
            .next()
            .unwrap()
            .unwrap();
        assert_eq!([&reject[0], &reject[1], &reject[3]], [name, &line.to_string(), broken]);
    }
}

#[test]
fn missing_empty_and_truncated_files_are_named() {
    let whole = parquet(&df!("name" => ["Avocet"]).unwrap());
    let folder = Folder::with("empty.csv", "")
        .and("blank.csv", "\n \n")
        .and("cut.parquet", &whole[..whole.len() - 9])
        .and("cut.json", "[{\"name\": \"Avocet\"},\n{\"na")
        .and("cut.csv.gz", [0x1f, 0x8b, 8, 0, 0])
        .and("cut.xlsx", "PK\x03\x04")
        .and("nothing/readme.md", "");
    for (input, part) in [
        ("absent.csv", "absent.csv"),
        ("*.ndjson", "no data file"),
        ("nothing", "no data file"),
        ("empty.csv", "empty"),
        ("blank.csv", "empty"),
        ("cut.parquet", "not a whole Parquet file"),
        ("cut.json", "line 2"),
        ("cut.csv.gz", "cannot be read"),
        ("cut.xlsx", "not a whole spreadsheet"),
    ] {
        folder.refuses(&format!("dedupe {input}"), &[input, part]);
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let keys: String = (0..6000).map(|key| format!("{{\"k{key}\": 1}}\n")).collect();
    let folder = Folder::with("deep.json", format!("{}1{}", "{\"a\":".repeat(70), "}".repeat(70)))
        .and("abyss.json", "[".repeat(100_000))
        .and("long.csv", format!("id,name\n1,{}", "a".repeat(17 << 20)))
        .and("wide.jsonl", keys);
    folder.refuses("dedupe deep.json", &["64 deep"]);
    folder.refuses("dedupe abyss.json", &["abyss.json, line 1"]);
    folder.refuses("dedupe long.csv", &["row 1, column `name`", "16 MiB"]);
    folder.refuses("dedupe wide.jsonl", &["line 5001", "5000 columns"]);
}

#[test]
fn crowds_cost_pairs_in_proportion_to_their_size() {
    const ROWS: u64 = 5000;
    let letters = |at: u64| {
        format!("{at:04}")
            .bytes()
            .map(|digit| {
                ["ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu"]
                    [usize::from(digit - b'0')]
            })
            .collect::<String>()
    };
    let crowds: [&dyn Fn(u64) -> String; 3] = [
        &|at| format!("Orr Pumps Ltd,{at} Dock Road"),
        &|at| format!("{} Ltd,1 Dock Road", letters(at)),
        &|at| format!("Orr Pumps {} Ltd,", letters(at)),
    ];
    for crowd in crowds {
        let rows: String = (0..ROWS).map(|at| format!("{at},{}\n", crowd(at))).collect();
        let summary = Folder::with("f.csv", format!("id,name,street\n{rows}"))
            .run("dedupe f.csv")
            .json("summary.json");
        assert!(summary["pairs_compared"].as_u64().unwrap() < 100 * ROWS, "{summary}");
    }
}
