//! onefold as its users meet it: the command, and the library's front door.

mod bad_input;
mod configs;
mod contract;
mod decisions;
mod evaluate;
mod exact;
mod explain;
mod formats;
mod guide;
mod harness;
mod inference;
mod json;
mod link;
mod matching;
mod merge;
mod models;
mod outcome;
mod outputs;
mod properties;
mod report;
mod review;
mod saved_runs;
mod semantic;
mod splink;
mod store;
mod text_files;
