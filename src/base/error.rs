//! The one error type: where it happened, what is wrong and how to mend it.

use std::fmt;
use std::path::Path;

use polars::error::PolarsError;

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options contradict each other or the inputs.
    Call,
    /// A config or model is malformed, or does not fit the input.
    Config,
    /// An input cannot be read as records.
    Input,
    /// The results cannot be written.
    Output,
    /// Anything else.
    Internal,
    /// A database cannot be reached, or has failed.
    Database,
    /// Another run is writing to the store.
    Busy,
    /// A model cannot be downloaded, a service gives no embeddings, or a bucket cannot be reached.
    Service,
}

/// A failure. It displays as where it happened and what is wrong, and then on a second line how to
/// mend it.
///
/// ```
/// use onefold::{ErrorKind, Input, Job};
///
/// let error = Job::dedupe([Input::path("no-such-file.csv")]).run().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Input);
/// assert!(error.to_string().starts_with("no-such-file.csv"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    place: Option<String>,
    problem: String,
    mend: Option<String>,
}

impl Error {
    /// Returns whose fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    fn new(kind: ErrorKind, problem: impl fmt::Display) -> Self {
        Self { kind, place: None, problem: problem.to_string(), mend: None }
    }

    pub(crate) fn call(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Call, problem)
    }

    pub(crate) fn config(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Config, problem)
    }

    pub(crate) fn input(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, problem)
    }

    pub(crate) fn output(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Output, problem)
    }

    pub(crate) fn internal(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, problem)
    }

    pub(crate) fn database(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Database, problem)
    }

    pub(crate) fn service(problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Service, problem)
    }

    pub(crate) fn busy() -> Self {
        Self::new(ErrorKind::Busy, "another run is writing to this store")
            .mend("try again, or pass a longer --wait")
    }

    /// Adds a wider place before those already named, such as the file before a line.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        let place = without_password(&place.to_string());
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place,
        });
        self
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    pub(crate) fn mend(mut self, mend: impl fmt::Display) -> Self {
        self.mend = Some(mend.to_string());
        self
    }

    /// Adds a second way to mend the problem, after the first.
    pub(crate) fn or_mend(self, other: &str) -> Self {
        let mend =
            self.mend.as_ref().map_or(other.to_owned(), |first| format!("{first}; or {other}"));
        self.mend(mend)
    }

    /// Replaces advice that names a command-line flag. This is for a file that flags do not apply
    /// to, such as one of decisions.
    pub(crate) fn without_flags(self, mend: &str) -> Self {
        if self.mend.as_ref().is_some_and(|mend| mend.contains("--")) {
            self.mend(mend)
        } else {
            self
        }
    }

    pub(crate) fn problem(&self) -> &str {
        &self.problem
    }

    /// Advises on a misspelt name, by offering the nearest of the `known` names or else listing
    /// them.
    pub(crate) fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const MOST_LISTED: usize = 40;
        let known: Vec<&str> = known.into_iter().collect();
        let given = given.to_lowercase();
        let likeness = |name: &str| strsim::jaro_winkler(&given, &name.to_lowercase());
        match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) >= 0.75 => {
                self.mend(format!("did you mean `{nearest}`?"))
            }
            Some(_) => {
                let more = if known.len() > MOST_LISTED { ", ..." } else { "" };
                let listed = known[..known.len().min(MOST_LISTED)].join("`, `");
                self.mend(format!("choose from `{listed}`{more}"))
            }
            None => self,
        }
    }
}

/// Replaces anything that could be a password by `***`, in a list of settings or in a URL, even a
/// badly escaped one.
pub(crate) fn without_password(place: &str) -> String {
    let lower = place.to_ascii_lowercase();
    let mut keys = lower.match_indices("password").map(|(at, key)| at + key.len());
    let value = keys
        .find_map(|end| lower[end..].trim_start().strip_prefix('='))
        .map(|value| place.len() - value.len());
    let (shown, blank) = value.map_or((place, ""), |start| (&place[..start], "***"));
    let login = |(scheme, rest): (&str, &str)| {
        let (login, host) = rest.rsplit_once('@')?;
        Some(format!("{scheme}://{}:***@{host}{blank}", login.split_once(':')?.0))
    };
    shown.split_once("://").and_then(login).unwrap_or_else(|| format!("{shown}{blank}"))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.problem)?;
        match &self.mend {
            Some(mend) => write!(f, "\n  help: {mend}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Self::internal(error)
    }
}
