//! The flags with which a user says what they know for certain.

use clap::Args;

use crate::Job;

#[derive(Args)]
#[command(next_help_heading = "Rules (an empty value lifts a store's or a model's)")]
pub(super) struct RuleFlags {
    /// A source that has no duplicates, such as a register; repeat it for several
    #[arg(long, value_name = "SOURCE")]
    distinct: Vec<String>,
    /// Never merge records with different values in this column; repeat it for several
    #[arg(long, value_name = "COLUMN")]
    never_across: Vec<String>,
    /// A table with the columns `name` and `entity`, which says what entity each name is
    #[arg(long, value_name = "FILE")]
    aliases: Option<String>,
}

impl RuleFlags {
    pub fn apply(&self, mut job: Job) -> Job {
        let lists =
            [("rules.distinct", &self.distinct), ("rules.never_across", &self.never_across)];
        for (key, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
            job = job.set(key, names);
        }
        self.aliases.iter().fold(job, |job, file| job.set("rules.aliases", file))
    }
}
