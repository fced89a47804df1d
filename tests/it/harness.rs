//! Runs the command in a scratch folder and reads what it wrote.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use onefold::polars::prelude::*;
use tempfile::TempDir;

/// Two entities of two records each, and one of one.
pub const FIRMS: &str = "\
id,name,postcode,phone
1,Café Müller Limited,LS11 5DD,0113 496 0101
2,CAFE MULLER LTD,ls115dd,+44 113 496 0101
3,\"Orr, Tapley & Sons\",TR1 2HB,01632 960222
4,Orr Tapley and Sons Ltd,TR1 2HB,
5,Brook Dental Care,HU9 1AA,
";

/// Pairs that share `a` have the probability 0.9 if they share `b` too, and else 0.3.
pub const PINNED: &str = "\
model = { prior = 0.5, classes = [] }
blocking = [{ rule = 'key', columns = ['a'] }]
comparisons = [
    { columns = ['a'], levels = [{ test = 'exact' }], m = { exact = 0.5 }, u = { exact = 0.5 } },
    { columns = ['b'], levels = [{ test = 'exact' }], m = { exact = 0.6 }, u = { exact = 0.0666666666667 } },
    { columns = ['id'], levels = [{ test = 'exact' }], m = { exact = 0.5 }, u = { exact = 0.5 } },
]
";

/// Under `PINNED`, the clusters are `1 2 | 3 | 4 | 5 | 6`, with two doubts: 3 and the first, and 4
/// and 5.
pub fn doubtful() -> Folder {
    let records =
        "id,a,b,kind\n1,x,p,firm\n2,x,p,firm\n3,x,q,firm\n4,y,p,Person\n5,y,q,Person\n6,z,p,firm\n";
    Folder::with("f.csv", records).and("c.toml", PINNED)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn registry() -> String {
    fs::read_to_string(project_file("tests/data/registry/records.jsonl")).unwrap()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).and(name, contents)
    }

    pub fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies the files of one of the project's folders into the folder `name`.
    pub fn and_all(self, name: &str, project_folder: &str) -> Self {
        let files = fs::read_dir(project_file(project_folder)).unwrap().flatten();
        files.fold(self, |folder, file| {
            let name = format!("{name}/{}", file.file_name().display());
            folder.and(&name, fs::read(file.path()).unwrap())
        })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_onefold"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    /// Runs a command that must succeed, into `out`.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> &Self {
        self.command(&format!("{arguments} -o out")).assert().success();
        self
    }

    /// Runs a command that must be refused with a message that has every part and a mend.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        self.fails(&format!("{arguments} -o refused"), parts);
        assert!(!self.path("refused").exists());
    }

    /// Runs a command that must succeed, and gives what it printed.
    #[track_caller]
    pub fn prints(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    /// As `refuses`, for a command that takes no `-o`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, parts: &[&str]) {
        let refusal = self.command(arguments).assert().code(2);
        let message = String::from_utf8_lossy(&refusal.get_output().stderr).into_owned();
        assert_has(&message, &[parts, &["help"]].concat());
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path("out").join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> DataFrame {
        let file = File::open(self.path(format!("out/{name}.parquet"))).unwrap();
        ParquetReader::new(file).finish().unwrap()
    }

    /// The ids in each cluster, as `1 2 | 3`.
    pub fn groups(&self) -> String {
        self.ids_by("cluster_id")
    }

    /// The same, in the order of each cluster's first id, which must be a number.
    pub fn groups_in_order(&self) -> String {
        let groups = self.groups();
        let mut groups = Vec::from_iter(groups.split(" | "));
        groups.sort_by_key(|ids| ids.split(' ').next().unwrap().parse::<usize>().unwrap());
        groups.join(" | ")
    }

    /// The same for those that agree in any column of the clusters.
    pub fn ids_by(&self, column: &str) -> String {
        let clusters = self.table("clusters");
        let mut groups = BTreeMap::<i64, Vec<String>>::new();
        for (id, cluster) in texts(&clusters, "id").into_iter().zip(texts(&clusters, column)) {
            groups.entry(cluster.parse().unwrap()).or_default().push(id);
        }
        groups.values().map(|ids| ids.join(" ")).collect::<Vec<_>>().join(" | ")
    }

    /// Pairwise F1 against each id's true entity.
    pub fn f1(&self, truth: &HashMap<String, String>) -> f64 {
        let clusters = self.table("clusters");
        let entities = texts(&clusters, "id").into_iter().map(|id| truth[&id].clone());
        let both: Vec<(String, String)> = entities.zip(texts(&clusters, "cluster_id")).collect();
        let pairs = |key: fn(&(String, String)) -> String| {
            let mut sizes = HashMap::<String, f64>::new();
            both.iter().for_each(|record| *sizes.entry(key(record)).or_default() += 1.0);
            sizes.values().map(|size| size * (size - 1.0)).sum::<f64>()
        };
        2.0 * pairs(|(a, b)| format!("{a} {b}"))
            / (pairs(|(a, _)| a.clone()) + pairs(|(_, b)| b.clone()))
    }
}

pub fn registry_truth() -> HashMap<String, String> {
    let truth = fs::read_to_string(project_file("tests/data/registry/truth.csv")).unwrap();
    truth
        .lines()
        .filter_map(|line| line.split_once(','))
        .map(|(a, b)| (a.into(), b.into()))
        .collect()
}

/// A column's values as text; a null is `null`.
pub fn texts(frame: &DataFrame, column: &str) -> Vec<String> {
    let values = frame.column(column).unwrap().as_materialized_series().rechunk();
    values.iter().map(|value| value.str_value().into_owned()).collect()
}

/// A frame's rows, as `a b | c null`.
pub fn rows(frame: &DataFrame) -> String {
    let columns = Vec::from_iter(names(frame).into_iter().map(|name| texts(frame, name)));
    let row = |at: usize| Vec::from_iter(columns.iter().map(|column| &*column[at])).join(" ");
    Vec::from_iter((0..frame.height()).map(row)).join(" | ")
}

pub fn names(frame: &DataFrame) -> Vec<&str> {
    frame.columns().iter().map(|column| column.name().as_str()).collect()
}

pub fn parquet(frame: &DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame.clone()).unwrap();
    bytes
}

/// A CSV file of ninety rows.
pub fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..90).map(|at| row(at) + "\n").collect::<String>())
}

/// A different word for each number.
pub fn word(number: usize) -> String {
    ["ba", "co", "di", "fu", "ga", "ho", "ki"][number % 7].to_owned()
        + ["len", "mor", "nat", "pis", "rud"][number / 7 % 5]
}
