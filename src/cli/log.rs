//! Writes a command's messages to standard error, as text or as lines of JSON.
//!
//! Errors in writing are ignored, because a closed standard error must not fail the run.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use crate::base::clock;

static OPTIONS: OnceLock<LogOptions> = OnceLock::new();

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Messages")]
pub(super) struct LogOptions {
    /// Say nothing but warnings, errors, and a verdict that is not good
    #[arg(short, long, global = true)]
    quiet: bool,
    /// How messages on standard error are written
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(ValueEnum, Clone, Copy, Default, PartialEq)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Info,
    /// A message that even `--quiet` shows although nothing is wrong, such as a server's address.
    Notice,
    Warning,
    Error,
}

impl LogOptions {
    pub fn adopt(self) {
        OPTIONS.get_or_init(|| self);
    }
}

/// Whether a person is reading along, and would like a progress bar.
pub(super) fn is_for_reading() -> bool {
    OPTIONS.get().is_none_or(|options| !options.quiet && options.log_format == Format::Text)
}

pub(super) fn say(message: impl Display) {
    log(Level::Info, message, json!({}));
}

pub(super) fn warn(message: impl Display) {
    log(Level::Warning, message, json!({}));
}

/// Writes one message. `fields` is a JSON object of further facts, which only the JSON format
/// shows.
pub(super) fn log(level: Level, message: impl Display, mut fields: Value) {
    let options = OPTIONS.get().copied().unwrap_or_default();
    let (name, lead) = match level {
        Level::Info if options.quiet => return,
        Level::Info | Level::Notice => ("info", ""),
        Level::Warning => ("warning", "warning: "),
        Level::Error => ("error", "error: "),
    };
    let _ = match options.log_format {
        Format::Text => writeln!(io::stderr(), "{lead}{message}"),
        Format::Json => {
            fields["time"] = clock::spelt(clock::now()).into();
            fields["level"] = name.into();
            fields["message"] = message.to_string().into();
            writeln!(io::stderr().lock(), "{fields}")
        }
    };
}
