//! Where a source's records come from: a path, a frame in memory, or PostgreSQL.

use std::path::{Path, PathBuf};

use polars::prelude::DataFrame;

use super::flatten::Flat;
use super::identity::directory::{Plain, read_plain};
use super::read::{self, Selection};
use crate::config::InputOptions;
use crate::io::warehouse::Server;
use crate::{Error, Result};

/// One source of records.
///
/// ```
/// use onefold::polars::df;
/// use onefold::{Input, Job};
///
/// let crm = Input::frame(df!("name" => ["Alderney Valves Ltd", "Brook Dental Care"])?);
/// let ledger = Input::frame(df!("name" => ["ALDERNEY VALVES LIMITED"])?);
/// let outcome = Job::dedupe([crm.named("crm"), ledger.named("ledger")]).run()?;
/// assert_eq!(outcome.clusters().column("source")?.str()?.get(2), Some("ledger"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Input {
    name: Option<String>,
    origin: Origin,
}

#[derive(Debug, Clone)]
enum Origin {
    Path(PathBuf),
    Frame(DataFrame),
    Warehouse(Server, Selection),
}

impl Input {
    /// Reads a file, a folder, a glob, or `-` for standard input. The source is named after the
    /// file, without its extension.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { name: None, origin: Origin::Path(path.into()) }
    }

    /// Takes records in memory, nested or flat. The source is named `frame`.
    pub fn frame(frame: DataFrame) -> Self {
        Self { name: None, origin: Origin::Frame(frame) }
    }

    /// Reads a table or view, written `name` or `schema.name`, from the PostgreSQL server at a URL.
    /// The source is named after the table.
    pub fn table(url: impl Into<String>, table: impl Into<String>) -> Self {
        Self {
            name: None,
            origin: Origin::Warehouse(Server::at(url), Selection::Table(table.into())),
        }
    }

    /// Reads the rows of a query from the PostgreSQL server at a URL. The source is named `query`.
    pub fn query(url: impl Into<String>, sql: impl Into<String>) -> Self {
        Self {
            name: None,
            origin: Origin::Warehouse(Server::at(url), Selection::Query(sql.into())),
        }
    }

    /// Names the source.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Gives an unnamed input its usual name, with a suffix if that is `other`.
    pub(crate) fn named_apart_from(self, other: &str) -> Self {
        let stem = || crate::base::naming::first_free(&self.stem(), |name| name == other);
        Self { name: Some(self.name.clone().unwrap_or_else(stem)), ..self }
    }

    /// Returns the source's name, if the user gave one.
    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub(super) fn read(&self, options: &InputOptions, files: &mut Vec<PathBuf>) -> Result<Flat> {
        match &self.origin {
            Origin::Path(path) => read::path(path, options, files),
            Origin::Frame(frame) => {
                let flat = read::keep_legal_entities(Flat::of_frame(frame)?)?;
                flat.check_limits().map(|()| flat).map_err(|error| error.at(self.describe()))
            }
            Origin::Warehouse(server, selection) => read::warehouse(server, selection),
        }
    }

    /// Reads the input as a file that refers to records, such as one of decisions.
    pub(crate) fn read_plain(&self) -> Result<Plain> {
        match self.file() {
            Some(path) => read_plain(path),
            None => self.read(&InputOptions::default(), &mut Vec::new()).map(Plain),
        }
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        if let Origin::Path(path) = &self.origin { Some(path) } else { None }
    }

    /// Describes the input for an error message.
    pub(crate) fn describe(&self) -> String {
        match &self.origin {
            Origin::Path(path) => path.display().to_string(),
            Origin::Frame(_) => self.name.clone().unwrap_or_else(|| self.stem()),
            Origin::Warehouse(server, selection) => format!("{selection} at {server}"),
        }
    }

    fn stem(&self) -> String {
        match &self.origin {
            Origin::Path(path) => stem(path),
            Origin::Frame(_) => "frame".into(),
            Origin::Warehouse(_, Selection::Query(_)) => "query".into(),
            Origin::Warehouse(_, Selection::Table(name)) => {
                name.rsplit('.').next().unwrap_or(name).trim_matches('"').into()
            }
        }
    }
}

fn stem(path: &Path) -> String {
    if path == Path::new(read::STANDARD_INPUT) {
        return "stdin".into();
    }
    let is_archive =
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    let unpacked =
        if is_archive { path.with_extension("") } else { read::without_compression(path) };
    unpacked.file_stem().map_or("input".into(), |stem| stem.to_string_lossy().into_owned())
}

/// Returns each input's source name: the given one, or else its file's stem, with a suffix if that
/// is taken.
pub(super) fn source_names(inputs: &[Input]) -> Result<Vec<String>> {
    if inputs.is_empty() {
        return Err(Error::call("there is no input").mend("name at least one file"));
    }
    let mut taken: Vec<String> = Vec::new();
    for name in inputs.iter().filter_map(|input| input.name.clone()) {
        if name.is_empty() || taken.contains(&name) {
            let error = Error::call(format!("the source name `{name}` is empty or repeated"));
            return Err(error.mend("give each input a name of its own"));
        }
        taken.push(name);
    }
    let name_one = |input: &Input| {
        input.name.clone().unwrap_or_else(|| {
            let name = crate::base::naming::first_free(&input.stem(), |name| {
                taken.iter().any(|t| t == name)
            });
            taken.push(name.clone());
            name
        })
    };
    Ok(inputs.iter().map(name_one).collect())
}
