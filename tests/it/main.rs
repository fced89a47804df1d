//! onefold as its users meet it: the command, and the library's front door.

mod bad_input;
mod configs;
mod contract;
mod formats;
mod harness;
mod inference;
mod json;
mod link;
mod matching;
mod merge;
mod models;
mod outputs;
mod properties;
mod text_files;
