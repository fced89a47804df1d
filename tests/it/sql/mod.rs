//! SQL in a config: levels, blocking keys and derived columns, and adding to what is inferred.

mod additions;
mod jobs;
mod levels;
mod refusals;
