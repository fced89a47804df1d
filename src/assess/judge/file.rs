//! Keeps a judge's answers in a CSV file. Answers cost money, so the file is added to after each
//! round, and outlasts a run that fails or is stopped.

use std::fs;
use std::path::PathBuf;

use super::{Answer, Judge};
use crate::io::bucket;
use crate::io::table::write::{Audience, Staging, csv_line, unguarded};
use crate::{Error, Result};

const USUAL_NAME: &str = "judge.csv";

pub(crate) struct AnswersFile {
    /// It is `None` for a job that has nowhere to keep answers.
    pub path: Option<PathBuf>,
    /// The job's inputs. A reason may quote them, so no more people may read it than may read them.
    inputs: Vec<PathBuf>,
}

impl AnswersFile {
    /// Finds the file that the judge names, or else the one in the folder that a job carries on from.
    pub fn of(judge: Option<&Judge>, folder: Option<&PathBuf>, inputs: &[PathBuf]) -> Result<Self> {
        let named = judge.and_then(|judge| judge.answers.clone());
        if let Some(address) = named.as_ref().filter(|path| bucket::is_address(path)) {
            let error = Error::call("a judge's answers cannot be kept in a bucket");
            return Err(error.in_file(address).mend("name a local file"));
        }
        let usual = folder.filter(|folder| !bucket::is_address(folder));
        let usual = usual.map(|folder| folder.join(USUAL_NAME));
        // A user's own file may have the usual name, and must not stop a job that has no judge.
        let is_ours = |path: &PathBuf| {
            judge.is_some() || open(path).is_ok_and(|mut reader| has_header(&mut reader))
        };
        Ok(Self { path: named.or(usual.filter(is_ours)), inputs: inputs.to_vec() })
    }

    pub fn read(&self) -> Result<Vec<Answer>> {
        let is_filled = |path: &&PathBuf| path.metadata().is_ok_and(|file| file.len() > 0);
        let Some(path) = self.path.as_ref().filter(is_filled) else { return Ok(Vec::new()) };
        let answer = |line: csv::Result<csv::StringRecord>| {
            let line = line.map_err(Error::input)?;
            Answer::of_cells(std::array::from_fn(|column| unguarded(&line[column])))
        };
        let answers = open(path).and_then(|mut reader| {
            if !has_header(&mut reader) {
                return Err(Error::input("this is not a file of a judge's answers"));
            }
            let rows = reader.into_records().zip(1..);
            rows.map(|(line, row)| answer(line).map_err(|error| error.at(format!("row {row}"))))
                .collect()
        });
        answers.map_err(|error| {
            error.in_file(path).mend("mend the file, or move it away to have the judge asked again")
        })
    }

    /// Adds answers to the file. Adding none makes sure that it can be written.
    pub fn add(&self, answers: &[Answer]) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        Staging::reserve(path, Audience::of(&self.inputs))?;
        Staging::rewrite_alone(path, || {
            let mut text = fs::read(path).map_err(|error| Error::output(error).in_file(path))?;
            match text.last() {
                None => text = csv_line(Answer::COLUMNS)?,
                Some(b'\n') => {}
                Some(_) => text.push(b'\n'),
            }
            for answer in answers {
                text.extend(csv_line(answer.cells())?);
            }
            Ok(Some(text))
        })
    }

    /// Returns a warning if a judge was asked something that no later run will know.
    pub fn warning(&self, asked: usize) -> Option<String> {
        (self.path.is_none() && asked > 0).then(|| {
            "the judge's answers are not kept, so the next run will ask again; \
             name a local file for them with --judge-answers"
                .into()
        })
    }
}

fn open(path: &PathBuf) -> Result<csv::Reader<fs::File>> {
    csv::Reader::from_path(path).map_err(Error::input)
}

fn has_header(reader: &mut csv::Reader<fs::File>) -> bool {
    reader.headers().is_ok_and(|header| *header == Answer::COLUMNS[..])
}
