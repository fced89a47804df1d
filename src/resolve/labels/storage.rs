//! The interface between a review and the place where its decisions are kept, which is a CSV file
//! or a store. Several reviews may write to one place at the same time.

use std::fmt;

use super::{Decision, Judged};
use crate::Result;
use crate::io::table::{Directory, Table};

/// The table of records that decisions refer to, with a directory for finding a row by its id.
pub(crate) struct Records<'a> {
    pub table: &'a Table,
    pub directory: Directory,
}

/// A change to the saved decisions.
#[derive(Default)]
pub(crate) struct Amendment {
    pub added: Vec<Decision>,
    /// The saved decisions to take back. They must be as `read` returned them, since each is found
    /// by its `place`.
    pub withdrawn: Vec<Decision>,
}

/// A function that is given the saved decisions, oldest first, and returns the change to make.
pub(crate) type Plan<'a> = &'a mut dyn FnMut(Vec<Decision>) -> Result<Amendment>;

/// A place where decisions are saved. Its `Display` form names the place for messages to the user.
pub(crate) trait DecisionStorage: fmt::Debug + fmt::Display + Send + Sync {
    /// Returns the saved decisions, oldest first, and a warning if some refer to unknown records.
    fn read(&self, records: &Records) -> Result<(Vec<Decision>, Option<String>)>;

    /// Returns the answers of a judge that hold beside these decisions.
    fn judged(&self) -> Result<Vec<Judged>> {
        Ok(Vec::new())
    }

    /// Fails if decisions could not be saved here, so that a review can stop before work is lost.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Reads the decisions, passes them to `plan`, and saves the change that it returns. Nobody
    /// else can write in between, and the change is on disk when this method returns.
    fn amend(&self, records: &Records, plan: Plan) -> Result<()>;

    /// Returns a sentence that tells the user what to run so that the decisions take effect.
    fn next_step(&self) -> String;
}
