//! The flags with which a user says what they know for certain.

use std::path::PathBuf;

use clap::Args;

use super::arguments::set;
use crate::Job;

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleFlags {
    /// A source that has no duplicates, such as a register; repeat it for several
    #[arg(long, value_name = "SOURCE")]
    distinct: Vec<String>,
    /// Never merge records with different values in this column; repeat it for several
    #[arg(long, value_name = "COLUMN")]
    never_across: Vec<String>,
    /// A table with the columns `name` and `entity`, which says what entity each name is
    #[arg(long, value_name = "FILE")]
    aliases: Option<PathBuf>,
}

impl RuleFlags {
    pub fn apply(&self, mut job: Job) -> Job {
        for (key, names) in
            [("rules.distinct", &self.distinct), ("rules.never_across", &self.never_across)]
        {
            job = set(job, key, (!names.is_empty()).then_some(names));
        }
        set(job, "rules.aliases", self.aliases.as_ref())
    }
}
