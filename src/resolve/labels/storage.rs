//! What a review needs of the place where its decisions are kept. Several reviews may share one.

use std::fmt;

use super::Decision;
use crate::Result;
use crate::io::table::{Directory, Table};

/// The records that decisions are on.
pub(crate) struct Records<'a> {
    pub table: &'a Table,
    pub directory: Directory,
}

#[derive(Default)]
pub(crate) struct Amendment {
    pub added: Vec<Decision>,
    /// As they were read.
    pub withdrawn: Vec<Decision>,
}

/// Takes the decisions as they stand, in order.
pub(crate) type Plan<'a> = &'a mut dyn FnMut(Vec<Decision>) -> Result<Amendment>;

/// It displays as its place.
pub(crate) trait DecisionStorage: fmt::Debug + fmt::Display + Send + Sync {
    /// The decisions in order, and a warning if some are on unknown records.
    fn read(&self, records: &Records) -> Result<(Vec<Decision>, Option<String>)>;

    /// Fails if decisions could not be added.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Nobody else can write between the plan's reading and its amendment, which is on the disk
    /// when this returns.
    fn amend(&self, records: &Records, plan: Plan) -> Result<()>;

    /// How to have the decisions obeyed.
    fn next_step(&self) -> String;
}
