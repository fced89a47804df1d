//! The `match` and `serve` commands, which look queries up in a register.

use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Arg, ArgGroup, Args};
use serde_json::json;

use super::Result;
use super::arguments::{Reading, destination, destinations, set};
use super::display::Display;
use super::judge::JudgeFlags;
use super::log::{self, Level};
use super::tables::{self, output_format};
use super::usage::{folder, written_path};
use crate::config::OutputFormat;
use crate::io::warehouse::Server;
use crate::jobs::pipeline::RunKind;
use crate::web::http::Access;
use crate::web::server;
use crate::{IndexJob, Input, Job, MatchModel, Store};

/// Hides `group` from the help of `--level`. It is still parsed, so that the library can refuse it
/// with advice.
fn without_groups(level: Arg) -> Arg {
    let group = PossibleValue::new("group").hide(true);
    level
        .value_parser(["site".into(), "organisation".into(), group])
        .help("What an entry is: one place of business, or one legal body [default: chosen from the names]")
}

/// The flags that name the register, and say how queries are matched against it.
#[derive(Args)]
#[command(group(ArgGroup::new("entries").args(["register", "store"]).required(true)))]
#[command(mut_arg("semantic", |flag| flag.hide(true)), mut_arg("level", without_groups))]
#[command(mut_arg("weight", |flag| flag.hide(true)))]
struct Against {
    /// The list to look in: a file, folder, glob or postgres:// URL
    register: Option<PathBuf>,
    /// A store to look in, whose clusters are the entries; it is only read
    #[arg(long, value_name = "STORE")]
    store: Option<PathBuf>,
    /// Use the model.json of an earlier match, and learn nothing from the queries
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The probability from which the best entry is a match [default: 0.55]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

impl Against {
    /// Returns the job that indexes the register, and the input of the `queries` if there are any.
    /// `amend` applies the command's further flags.
    fn job(
        &self,
        queries: Option<&PathBuf>,
        amend: impl FnOnce(Job) -> Job,
    ) -> crate::Result<(IndexJob, Option<Input>)> {
        let paths = Vec::from_iter(queries.into_iter().chain(&self.register).cloned());
        let mut inputs = self.reading.inputs(&paths);
        let queries = queries.map(|_| inputs.remove(0));
        let job = set(self.reading.apply(Job::dedupe(inputs))?, "match.threshold", self.threshold);
        let job = self.store.iter().map(Store::at).fold(amend(job).index(), IndexJob::store);
        let model = self.model.as_ref().map(MatchModel::read).transpose()?;
        Ok((model.into_iter().fold(job, IndexJob::model), queries))
    }
}

#[derive(Args)]
#[command(group(destination()))]
pub(super) struct Match {
    /// The records to look up: a file, folder, glob, postgres:// URL, or - for standard input
    queries: PathBuf,
    /// The folder to write the results into, or an s3:// address
    #[arg(short, long, value_name = "DIR", value_parser = clap::builder::TypedValueParser::try_map(written_path(), folder))]
    output: Option<PathBuf>,
    /// Write the tables to PostgreSQL, in the schema `onefold` or the URL's ?schema=NAME
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// Write one table to standard output, as CSV or in --output-format
    #[arg(long, value_name = "TABLE", value_parser = ["matches", "candidates", "matched"])]
    stdout: Option<String>,
    /// How many candidates to list for each query, up to 20
    #[arg(long, value_name = "K", default_value_t = crate::jobs::lookup::USUAL_TOP as u8, value_parser = clap::value_parser!(u8).range(1..=20))]
    top: u8,
    /// Obey the decisions in this file [default: DIR/decisions.csv, if it is there]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Write the tables in this format too, beside Parquet
    #[arg(long, value_name = "FORMAT", value_parser = output_format())]
    output_format: Option<OutputFormat>,
    /// Leave the records' values and ids out of report.html
    #[arg(long)]
    hide_values: bool,
    /// If the verdict is poor, write nothing and exit with 2
    #[arg(long)]
    strict: bool,
    /// Write only what training/ learns from, as the file that -o names
    #[arg(long, hide = true, requires = "output", conflicts_with = "judge")]
    examples: bool,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    judge: JudgeFlags,
}

impl Match {
    pub fn run(self) -> Result {
        self.to.iter().try_for_each(|url| Server::at(url).check())?;
        self.output.iter().try_for_each(|folder| RunKind::Match.check_folder(folder))?;
        let display = Display::new();
        let (job, queries) = self.against.job(Some(&self.queries), |job| {
            let job = set(job, "output.hide_values", self.hide_values.then_some(true));
            set(job, "output.format", self.output_format.as_ref()).on_progress(display.listener())
        })?;
        let register = job.run()?;
        let job = register.match_all(queries.expect("they were given")).top(self.top.into());
        let job =
            self.output.iter().fold(job, crate::MatchJob::after).on_progress(display.listener());
        let job = self.decisions.iter().map(Input::path).fold(job, crate::MatchJob::decisions);
        let job =
            self.judge.judge(display.notifier()).into_iter().fold(job, crate::MatchJob::judge);
        if let Some(file) = self.output.as_ref().filter(|_| self.examples) {
            return Ok(job.write_examples(file)?);
        }
        let matches = job.run()?;
        if self.strict {
            matches.summary().checks.refuse_if_poor()?;
        }
        display.show("write", 0.0);
        self.output.iter().try_for_each(|folder| matches.write(folder))?;
        self.to.iter().try_for_each(|url| matches.write_tables(url))?;
        if let Some(name) = &self.stdout {
            tables::print_named(&matches.tables()?, name, self.output_format)?;
        }
        let places = destinations(&self.output, &self.to, &self.stdout);
        display.finish_match(matches.summary(), self.output.as_deref(), &places);
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct Serve {
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8155)]
    port: u16,
    /// The address to listen on. One that others can reach needs a token in ONEFOLD_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// A site whose pages may call the server, such as OpenRefine's http://127.0.0.1:3333; repeat
    /// it for several
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    against: Against,
}

impl Serve {
    pub fn run(self) -> Result {
        let Self { host, port, .. } = self;
        let listener = TcpListener::bind((host, port))
            .map_err(|error| format!("cannot listen on {host}, port {port}: {error}\n  help: choose another --port or --host"))?;
        // The token comes from the environment, because every user of the machine can see a
        // process's arguments.
        let token = std::env::var("ONEFOLD_TOKEN").ok().filter(|token| !token.is_empty());
        let access = Access { token, origins: self.allow_origin, ..Access::default() };
        let (job, _) = self.against.job(None, |job| job)?;
        Ok(server::serve(job, listener, access, |url, warnings| {
            log::log(
                Level::Notice,
                format!("Serving at {url} until you press Ctrl-C"),
                json!({ "url": url }),
            );
            warnings.iter().for_each(log::warn);
        })?)
    }
}
