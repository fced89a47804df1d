//! The flags that give a command a judge.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::usage::written_path;
use crate::Judge;

#[derive(Args)]
#[command(next_help_heading = "A language model as the judge of doubtful pairs")]
pub(super) struct JudgeFlags {
    /// Send the doubtful pairs' compared values to this OpenAI-compatible service, and obey its
    /// answers. The key is read from ONEFOLD_JUDGE_KEY, or else OPENAI_API_KEY
    #[arg(long, value_name = "URL", requires = "judge_model")]
    judge: Option<String>,
    /// The model to ask there
    #[arg(long, value_name = "NAME", requires = "judge")]
    judge_model: Option<String>,
    /// The most questions to ask while the records stay as they are [default: 200]
    #[arg(long, value_name = "N", requires = "judge")]
    questions: Option<usize>,
    /// Keep its answers in this file [default: DIR/judge.csv, or the store]
    #[arg(long, value_name = "FILE", requires = "judge", value_parser = written_path())]
    judge_answers: Option<PathBuf>,
    /// How long to wait for one reply [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "judge")]
    judge_timeout: Option<u64>,
    /// How many questions to ask at once [default: 4]
    #[arg(long, value_name = "N", requires = "judge")]
    judge_concurrency: Option<usize>,
}

impl JudgeFlags {
    /// Returns the judge that the flags name, if any. `notify` is told what is about to be sent.
    pub fn judge(&self, notify: impl Fn(&str) + Send + Sync + 'static) -> Option<Judge> {
        let judge = Judge::new(self.judge.as_ref()?, self.judge_model.as_ref()?).on_notice(notify);
        let judge = self.questions.into_iter().fold(judge, Judge::questions);
        let judge = self.judge_answers.iter().fold(judge, Judge::answers);
        let judge = self.judge_concurrency.into_iter().fold(judge, Judge::concurrency);
        Some(self.judge_timeout.map(Duration::from_secs).into_iter().fold(judge, Judge::timeout))
    }
}
