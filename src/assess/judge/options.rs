//! The options of a judge. Only a caller can give one: no config, model or store holds them, so no
//! file can make a run send records anywhere.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use crate::resolve::labels::MODEL_LABELLED;
use crate::{Error, Result};

const MOST_AT_ONCE: usize = 25;

/// A language model behind an OpenAI-compatible chat service, which answers a job's doubtful pairs.
///
/// The compared values of those pairs are sent to the service. Its key is read from
/// `ONEFOLD_JUDGE_KEY` or, if that is not set, from `OPENAI_API_KEY`.
///
/// ```no_run
/// use onefold::{Input, Job, Judge};
///
/// let judge = Judge::new("http://localhost:8080/v1", "my-model").questions(100);
/// let outcome = Job::dedupe([Input::path("firms.csv")]).after("out").judge(judge).run()?;
/// outcome.write("out")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Judge {
    pub(super) url: String,
    pub(super) model: String,
    pub(super) questions: usize,
    pub(super) timeout: Duration,
    pub(super) concurrency: usize,
    pub(crate) answers: Option<PathBuf>,
    pub(super) notify: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Judge {
    /// Names the service by its base URL, which usually ends in `/v1`, and the model to ask there.
    pub fn new(url: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            model: model.into(),
            questions: 200,
            timeout: Duration::from_secs(60),
            concurrency: 4,
            answers: None,
            notify: Arc::new(|notice| drop(writeln!(std::io::stderr(), "{notice}"))),
        }
    }

    /// Limits the questions about one state of the records, counting the checks and the questions of
    /// earlier runs. The default is 200.
    pub fn questions(self, questions: usize) -> Self {
        Self { questions, ..self }
    }

    /// Limits the wait for one reply. The default is a minute.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how many questions are asked at once, from 1 to 25. The default is 4.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency, ..self }
    }

    /// Keeps the answers in this file, in place of `judge.csv` in the folder that the job carries on
    /// from. The file is added to after each round, whether or not the results are ever written.
    pub fn answers(self, file: impl Into<PathBuf>) -> Self {
        Self { answers: Some(file.into()), ..self }
    }

    /// Gives `listener` the notice of what is about to be sent, which otherwise goes to standard error.
    pub fn on_notice(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { notify: Arc::new(listener), ..self }
    }

    /// Refuses options that cannot work, so that a job can stop before it reads anything.
    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |problem: &str, mend: &str| Err(Error::call(problem).at("--judge").mend(mend));
        let url = Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let Some(url) = url else {
            return refuse(
                "this is not an http:// or https:// address",
                "give the service's base URL, such as http://localhost:8080/v1",
            );
        };
        let is_secret = |name: &str| ["key", "token"].iter().any(|word| name.contains(word));
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query_pairs().any(|(name, _)| is_secret(&name.to_lowercase()))
        {
            refuse(
                "the address holds a login or a key, which the report would show",
                "put the key in ONEFOLD_JUDGE_KEY",
            )
        } else if self.model.trim().is_empty() || self.model.contains(char::is_control) {
            refuse("the model has no usable name", "give --judge-model as the service spells it")
        } else if self.timeout.is_zero() || self.timeout > Duration::from_secs(86_400) {
            refuse("the timeout is out of range", "give --judge-timeout from 1 to 86400 seconds")
        } else if !(1..=MOST_AT_ONCE).contains(&self.concurrency) {
            refuse("the concurrency is out of range", "give --judge-concurrency from 1 to 25")
        } else {
            Ok(())
        }
    }

    /// Returns the name under which this judge's answers are kept.
    pub(super) fn reviewer(&self) -> String {
        format!("{MODEL_LABELLED}{}", self.model.trim())
    }
}

impl fmt::Debug for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Judge").field("model", &self.model).finish_non_exhaustive()
    }
}
