//! The arguments that give a job a judge, as `judge_options` in `onefold._options` gathers them.

use std::time::Duration;

use onefold::Judge;
use pyo3::prelude::*;

use crate::path::UserPath;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct JudgeOptions {
    url: String,
    model: String,
    questions: Option<usize>,
    answers: Option<UserPath>,
    timeout: Option<f64>,
    concurrency: Option<usize>,
}

impl From<JudgeOptions> for Judge {
    fn from(options: JudgeOptions) -> Self {
        let JudgeOptions { url, model, questions, answers, timeout, concurrency } = options;
        // A timeout that is no duration becomes zero, which the library refuses with advice.
        let timeout =
            timeout.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
        let judge = questions.into_iter().fold(Self::new(url, model), Self::questions);
        let judge = answers.into_iter().map(|path| path.0).fold(judge, Self::answers);
        let judge = concurrency.into_iter().fold(judge, Self::concurrency);
        timeout.into_iter().fold(judge, Self::timeout)
    }
}
