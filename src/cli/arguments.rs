//! The flags that several commands share, and how each is applied to a job.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::builder::TypedValueParser;
use clap::{ArgGroup, Args};

use super::judge::JudgeFlags;
use super::rules::RuleFlags;
use super::tables::{self, output_format};
use super::usage::{folder, is_url, refuse, written_path};
use crate::config::OutputFormat;
use crate::jobs::pipeline::{RunKind, TABLES};
use crate::{Config, Input, Job, Model, Outcome};

#[derive(Args)]
pub(super) struct Run {
    /// The folder to write the results into, or an s3:// address
    #[arg(short, long, value_name = "DIR", value_parser = written_path().try_map(folder))]
    pub output: Option<PathBuf>,
    /// Write the tables to PostgreSQL, in the schema `onefold` or the URL's ?schema=NAME
    #[arg(long, value_name = "URL")]
    pub to: Option<String>,
    /// Write one table to standard output, as CSV or in --output-format
    #[arg(long, value_name = "TABLE", value_parser = TABLES)]
    pub stdout: Option<String>,
    /// Score with the model.json of an earlier run, and train nothing
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The match probability from which records merge [default: the config's or the model's]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// Obey the decisions in this file [default: DIR/decisions.csv, if it is there]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// If the verdict is poor, write and change nothing, and exit with 2
    #[arg(long)]
    strict: bool,
    /// Also write the scored pairs
    #[arg(long)]
    pairs: bool,
    /// Also write which record gave each merged value
    #[arg(long)]
    lineage: bool,
    /// Also write every record with its cluster_id and its entity's name
    #[arg(long)]
    members: bool,
    /// Write the tables in this format too, beside Parquet
    #[arg(long, value_name = "FORMAT", value_parser = output_format())]
    output_format: Option<OutputFormat>,
    /// Nest the entities' columns again as the input's were
    #[arg(long)]
    nested: bool,
    /// Leave out of report.html all that comes from the input: values, ids and the names of columns
    #[arg(long)]
    hide_values: bool,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub judge: JudgeFlags,
}

#[derive(Args)]
pub(super) struct Reading {
    /// A TOML config [default: inferred from the columns]
    #[arg(short, long, value_name = "CONFIG")]
    config: Option<PathBuf>,
    /// The column that names what to deduplicate or match [default: chosen from the values]
    #[arg(long, value_name = "COLUMN")]
    subject: Option<String>,
    /// What makes two organisations the same: one place of business, one legal body, or one parent
    /// with its subsidiaries [default: site or organisation, chosen from the names]
    #[arg(long, value_name = "LEVEL", value_parser = ["site", "organisation", "group"])]
    level: Option<String>,
    /// The column that tells records apart, or SOURCE=COLUMN for one input; repeat it for several
    /// [default: `id`, else the row number]
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    /// A name for each input's source, once per input [default: its stem, or `default` in sync]
    #[arg(long, value_name = "NAME")]
    source: Vec<String>,
    /// The column that says what a record is worth, which is summed and ranks what to review
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Match by meaning too, with an embedding model that is downloaded once
    #[arg(long)]
    semantic: bool,
    /// The table or view to read from an INPUT that is a postgres:// URL, once per URL
    #[arg(long, value_name = "NAME")]
    table: Vec<String>,
    /// A query to read in place of a table, once per URL
    #[arg(long, value_name = "SQL", conflicts_with = "table")]
    query: Vec<String>,
    /// How many threads to use [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    dialect: Dialect,
}

#[derive(Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
struct Dialect {
    /// The inputs' format
    #[arg(long, value_name = "FORMAT", value_parser = ["parquet", "ipc", "xlsx", "json", "jsonl", "csv"])]
    input_format: Option<String>,
    /// The encoding of text files, such as windows-1252
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The character between cells, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = crate::config::parse_delimiter)]
    delimiter: Option<char>,
    /// The line that the header is on, from 1; 0 if there is no header
    #[arg(long, value_name = "N")]
    header_line: Option<u32>,
    /// Whether 01/02/2024 has its day or its month first
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The keys down to the records of a JSON document, such as data.items
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// Set broken lines aside in rejects.csv instead of stopping
    #[arg(long)]
    rejects: bool,
}

pub(super) fn destination() -> ArgGroup {
    ArgGroup::new("destination").args(["output", "to", "stdout"]).required(true).multiple(true)
}

/// Sets a key of the job's config, if its flag was given.
pub(super) fn set(job: Job, key: &str, flag: Option<impl serde::Serialize>) -> Job {
    match flag {
        Some(value) => job.set(key, value),
        None => job,
    }
}

impl Dialect {
    fn apply(&self, mut job: Job) -> Job {
        job = set(job, "input.format", self.input_format.as_ref());
        job = set(job, "input.encoding", self.encoding.as_ref());
        job = set(job, "input.delimiter", self.delimiter);
        job = set(job, "input.header_line", self.header_line);
        job = set(job, "input.date_order", self.date_order.as_ref());
        job = set(job, "input.sheet", self.sheet.as_ref());
        job = set(job, "input.records", self.records.as_ref());
        set(job, "input.rejects", self.rejects.then_some(true))
    }
}

impl Run {
    pub fn apply(&self, job: Job) -> crate::Result<Job> {
        self.stdout.iter().for_each(|_| tables::check_printable(self.output_format));
        self.output.iter().try_for_each(|folder| RunKind::Clusters.check_folder(folder))?;
        let is_printed = |table| self.stdout.as_deref() == Some(table);
        let mut job = self
            .reading
            .apply(job)?
            .keep_pairs(self.pairs || is_printed("pairs"))
            .strict(self.strict);
        job = set(job, "output.lineage", (self.lineage || is_printed("lineage")).then_some(true));
        job = set(job, "output.members", (self.members || is_printed("members")).then_some(true));
        job.needs_weight = is_printed("ranking");
        job.command = super::COMMAND.get().cloned();
        job = self.output.iter().fold(job, Job::after);
        job = set(job, "cluster.threshold", self.threshold);
        job = self.decisions.iter().fold(job, Job::decisions);
        job = set(job, "output.hide_values", self.hide_values.then_some(true));
        job = set(job, "output.format", self.output_format.as_ref());
        job = set(job, "output.nested", self.nested.then_some(true));
        Ok(match &self.model {
            Some(path) => job.model(Model::read(path)?),
            None => job,
        })
    }

    pub fn print_table(&self, outcome: &Outcome) -> super::Result {
        self.stdout
            .iter()
            .try_for_each(|name| tables::print_named(&outcome.tables(), name, self.output_format))
    }

    /// Describes where the results go, for the closing message.
    pub fn destinations(&self) -> Vec<String> {
        destinations(&self.output, &self.to, &self.stdout)
    }
}

pub(super) fn destinations(
    folder: &Option<PathBuf>,
    url: &Option<String>,
    printed: &Option<String>,
) -> Vec<String> {
    let folder = folder.as_ref().map(|folder| folder.display().to_string());
    let printed = printed.as_ref().map(|table| format!("{table} to standard output"));
    [folder, url.as_ref().map(|_| "the tables".into()), printed].into_iter().flatten().collect()
}

impl Reading {
    /// Makes an input of each path. It exits with a usage error unless `--source` is given for
    /// every input or for none, and `--table` or `--query` for every URL.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<Input> {
        let is_server = |path: &&PathBuf| {
            path.to_str().is_some_and(|text| text.starts_with("postgres") && is_url(text))
        };
        let servers = paths.iter().filter(is_server).count();
        let selections = self.table.len() + self.query.len();
        if servers != selections {
            refuse(format!(
                "--table or --query must be given once per postgres:// input: \
                 there are {selections} for {servers}"
            ));
        }
        let mut selections = self.table.iter().chain(&self.query);
        let inputs =
            paths.iter().map(|path| match is_server(&path).then(|| selections.next()).flatten() {
                Some(table) if self.query.is_empty() => Input::table(path.to_string_lossy(), table),
                Some(query) => Input::query(path.to_string_lossy(), query),
                None => Input::path(path),
            });
        if self.source.is_empty() {
            return inputs.collect();
        }
        if self.source.len() != paths.len() {
            let names = self.source.len();
            let inputs = paths.len();
            refuse(format!(
                "--source must be given once per input: there are {names} for {inputs}"
            ));
        }
        inputs.zip(&self.source).map(|(input, name)| input.named(name)).collect()
    }

    pub fn apply(&self, job: Job) -> crate::Result<Job> {
        let job =
            set(self.dialect.apply(job), "input.id", (!self.id.is_empty()).then_some(&self.id));
        let job = set(self.rules.apply(job), "model.level", self.level.as_ref());
        let job = set(job, "merge.weight", self.weight.as_ref());
        let job = set(job, "input.subject", self.subject.as_ref())
            .semantic(self.semantic)
            .threads(self.threads.map_or(0, |threads| threads.get().into()));
        Ok(match &self.config {
            Some(path) => job.config(Config::read(path)?),
            None => job,
        })
    }
}
