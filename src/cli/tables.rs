//! Writes one table of results to standard output or to a file.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Result;
use super::usage::{refuse, written_path};
use crate::config::OutputFormat;
use crate::io::table::write::{ResultTable, Staging};

pub(super) fn output_format() -> impl TypedValueParser<Value = OutputFormat> {
    PossibleValuesParser::new(OutputFormat::ALL.map(OutputFormat::extension))
        .try_map(|name| format_named(&name).ok_or("no such format"))
}

fn format_named(extension: &str) -> Option<OutputFormat> {
    OutputFormat::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
}

/// The flags that say where a command with one table of results writes it.
#[derive(Args)]
pub(super) struct Destination {
    /// The file to write, whose extension gives the format [default: standard output]
    #[arg(short, long, value_name = "FILE", value_parser = written_path())]
    output: Option<PathBuf>,
    /// The format [default: the file's, or else jsonl for the feed and csv for changes]
    #[arg(long, value_name = "FORMAT", value_parser = output_format())]
    output_format: Option<OutputFormat>,
}

impl Destination {
    /// Writes the table. Standard output gets the `usual` format unless another is asked for.
    pub fn write(&self, table: &ResultTable, usual: OutputFormat) -> Result {
        let Some(path) = &self.output else {
            return print_table(table, self.output_format.or(Some(usual)));
        };
        let format = self.output_format.or_else(|| format_named(path.extension()?.to_str()?));
        let format = format.unwrap_or_else(|| {
            refuse("the file's name shows no format; end it in .parquet, .csv, .jsonl or .xlsx")
        });
        Ok(Staging::write_alone(path, |file| table.write(format, file))?)
    }
}

/// Prints the table that `--stdout` names, out of a run's tables.
pub(super) fn print_named(
    tables: &[ResultTable],
    name: &str,
    format: Option<OutputFormat>,
) -> Result {
    tables
        .iter()
        .filter(|table| table.name == name)
        .try_for_each(|table| print_table(table, format))
}

/// Exits with a usage error if a binary format would be printed to a terminal.
pub(super) fn check_printable(format: Option<OutputFormat>) {
    if matches!(format, Some(OutputFormat::Parquet | OutputFormat::Xlsx))
        && io::stdout().is_terminal()
    {
        refuse("that format is not text; send standard output to a file or a program");
    }
}

fn print_table(table: &ResultTable, format: Option<OutputFormat>) -> Result {
    check_printable(format);
    let mut output = BufWriter::new(StandardOutput);
    table.write(format.unwrap_or(OutputFormat::Csv), &mut output)?;
    Ok(output.flush()?)
}

/// Standard output, on which a closed pipe is no failure. A reader such as `head` closes the pipe
/// once it has seen enough.
pub(super) struct StandardOutput;

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = io::stdout().lock();
        match output.write_all(bytes).and_then(|()| output.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
