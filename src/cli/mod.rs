//! The `onefold` command. It parses the arguments, calls the library, and reports the result with
//! an exit status. It decides nothing about matching.

mod arguments;
mod commands;
mod display;
mod evaluate;
mod explain;
mod judge;
mod log;
mod lookup;
mod memory;
mod review;
mod rules;
#[cfg(unix)]
mod signals;
mod store;
mod store_queries;
mod tables;
mod usage;

use std::ffi::OsString;
use std::io::Write;
use std::panic;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use clap::{CommandFactory, Parser};

use arguments::Run;
use commands::{Arguments, Command};
use display::Display;
use log::{Level, say};
use usage::refuse;

use crate::base::error::without_password;
use crate::base::naming::shell_word;
use crate::io::warehouse::Server;
use crate::{ErrorKind, Job, Model};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The command line as it was typed, without any password, for the report to quote.
static COMMAND: OnceLock<String> = OnceLock::new();

/// Runs the command as the process's whole work, and returns its exit status. The first argument is
/// the program's name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    // The panic hook only notes the message. File readers catch a library's panic over a damaged
    // file and return an error, so only a panic that reaches this function is printed.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    let last_panic = || PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |info| *last_panic() = info.to_string()));
    #[cfg(unix)]
    signals::clear_up_on_signals();
    let words =
        arguments.iter().skip(1).map(|word| shell_word(&without_password(&word.to_string_lossy())));
    COMMAND.get_or_init(|| format!("onefold {}", Vec::from_iter(words).join(" ")));
    let error = match panic::catch_unwind(|| Arguments::read(arguments).run()) {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => error,
        Err(_) => format!("a fault in onefold: {}", last_panic()).into(),
    };
    let status = match error.downcast_ref::<crate::Error>().map(crate::Error::kind) {
        Some(ErrorKind::Call | ErrorKind::Config | ErrorKind::Input) => 2,
        _ => 1,
    };
    log::log(Level::Error, error, serde_json::json!({ "exit_status": status }));
    status
}

impl Arguments {
    /// Parses the arguments. clap's complaints quote them, so a complaint is made again from
    /// arguments whose URLs and passwords are blanked.
    fn read(arguments: Vec<OsString>) -> Self {
        Self::try_parse_from(&arguments).unwrap_or_else(|_| {
            let blank = |argument: OsString| match argument.to_string_lossy().split_once("://") {
                Some((lead, _)) => format!("{lead}://..."),
                None => without_password(&argument.to_string_lossy()),
            };
            Self::try_parse_from(arguments.into_iter().map(blank))
                .err()
                .map_or_else(|| refuse("an argument is not valid UTF-8"), |error| error.exit())
        })
    }

    fn run(self) -> Result {
        self.log.adopt();
        match self.command {
            Command::Dedupe { inputs, run } => {
                let job = Job::dedupe(run.reading.inputs(&inputs));
                execute(job, &run)
            }
            Command::Link { left, right, one_to_one, run } => {
                let [left, right] =
                    run.reading.inputs(&[left, right]).try_into().expect("two inputs");
                execute(Job::link(left, right).one_to_one(one_to_one), &run)
            }
            Command::Match(queries) => queries.run(),
            Command::Serve(serve) => serve.run(),
            Command::Sync(sync) => sync.run(),
            Command::Status(status) => status.run(),
            Command::History(history) => history.run(),
            Command::Erase(erase) => erase.run(),
            Command::Undo(undo) => undo.run(),
            Command::Override(amendment) => amendment.run(),
            Command::Runs(runs) => runs.run(),
            Command::Feed(feed) => feed.run(),
            Command::Changes(changes) => changes.run(),
            Command::Init { inputs, reading } => {
                let config =
                    reading.apply(Job::dedupe(reading.inputs(&inputs)))?.resolve_config()?;
                print(&config.to_toml())
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "onefold", &mut script);
                print(&String::from_utf8_lossy(&script))
            }
            Command::Examples { input, folder, reading } => {
                Ok(reading.apply(Job::dedupe(reading.inputs(&[input])))?.write_examples(&folder)?)
            }
            Command::ColumnExamples { inputs, reading } => {
                inputs.into_iter().try_for_each(|input| {
                    let job = reading.apply(Job::dedupe(reading.inputs(&[input])))?;
                    print(&format!("{}\n", job.column_examples()?))
                })
            }
            Command::Explain(explain) => explain.run(),
            Command::Evaluate(evaluate) => evaluate.run(),
            Command::Review(review) => review.run(),
            Command::ImportSplink { saved, output, distances } => {
                import_splink(&saved, &output, distances == "bytes")
            }
        }
    }
}

fn execute(job: Job, run: &Run) -> Result {
    if run.stdout.as_deref() == Some("changes") {
        refuse("only `sync` has the table `changes`");
    }
    run.to.iter().try_for_each(|url| Server::at(url).check())?;
    let display = Display::new();
    let outcome = display.attend(run.apply(job)?, run).run()?;
    display.show("write", 0.0);
    run.output.iter().try_for_each(|folder| outcome.write(folder))?;
    run.to.iter().try_for_each(|url| outcome.write_tables(url))?;
    run.print_table(&outcome)?;
    display.finish(&outcome, run);
    Ok(())
}

fn import_splink(saved: &Path, output: &Path, counts_bytes: bool) -> Result {
    let model = Model::import_splink(saved)?;
    let model = if counts_bytes { model.counting_bytes() } else { model };
    if saved.canonicalize().ok() == output.canonicalize().ok() {
        refuse("the output would replace the input; name another file");
    }
    model.write(output)?;
    say(format_args!(
        "String distances count {}",
        match counts_bytes {
            true => "bytes, as in DuckDB 1.x",
            false =>
                "characters, as in DuckDB 2. For a model trained on DuckDB 1.x, \
                 pass --distances bytes",
        }
    ));
    say(format_args!(
        "Wrote {0}. Use it with: onefold dedupe INPUT --model {0} -o DIR",
        output.display()
    ));
    Ok(())
}

/// Prints a result as JSON if that was asked for, and else as text.
fn print_as(is_json: bool, result: &(impl std::fmt::Display + serde::Serialize)) -> Result {
    print(&if is_json { serde_json::to_string_pretty(result)? + "\n" } else { result.to_string() })
}

fn print(text: &str) -> Result {
    Ok(tables::StandardOutput.write_all(text.as_bytes())?)
}
