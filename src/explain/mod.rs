//! Why two records are, or are not, in one cluster.

mod reasons;

use std::fmt;

use askama::Template;

use crate::findings::{Detail, Findings, Sheet};
use crate::matcher::Waterfall;
use crate::pages::{self, WaterfallChart, grid, numbers};
use crate::table::Directory;
use crate::{Error, Outcome, Result, SavedRun};

/// Two records, their evidence and their fate. It displays as text for a terminal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// The log2 odds that the two match.
    pub match_weight: f64,
    /// Whether they ended in one cluster.
    pub same_cluster: bool,
    sheet: Sheet,
    waterfall: Waterfall,
    reasons: Vec<String>,
}

impl SavedRun {
    /// Explains any two records, each written as `ID` or `SOURCE:ID`.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        self.study(|findings| Explanation::of(findings, a, b))
    }
}

impl Outcome {
    /// Explains any two records, as [`SavedRun::explain`] does.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation> {
        self.study(|findings| Explanation::of(findings, a, b))
    }
}

#[derive(Template)]
#[template(path = "explanation.html")]
struct Page<'a> {
    sheet: &'a Sheet,
    waterfall: WaterfallChart,
    reasons: &'a [String],
}

impl Explanation {
    /// A page of its own, which needs no other file.
    pub fn to_html(&self) -> Result<String> {
        let Self { sheet, waterfall, reasons, .. } = self;
        pages::render(&Page { sheet, waterfall: WaterfallChart::of(waterfall), reasons })
    }

    fn of(findings: &Findings, a: &str, b: &str) -> Result<Self> {
        let directory = Directory::of(findings.table)?;
        let rows = [directory.find(None, a)?, directory.find(None, b)?];
        if rows[0] == rows[1] {
            return Err(Error::call("both are the same record").mend("name two different records"));
        }
        let [a, b] = rows.map(|row| findings.profile_of[row]);
        let waterfall = findings.waterfall(a, b);
        Ok(Self {
            match_weight: waterfall.weight,
            same_cluster: findings.entities.of_row[rows[0]] == findings.entities.of_row[rows[1]],
            sheet: findings.sheet(&rows, Detail::TERMINAL)?,
            reasons: reasons::of(findings, rows, waterfall.probability())?,
            waterfall,
        })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut records = vec![
            [String::new()]
                .into_iter()
                .chain(self.sheet.records.iter().map(|name| name.to_string()))
                .collect(),
        ];
        records.extend(self.sheet.lines.iter().map(|line| {
            let values = line.cells.iter().map(|cell| cell.iter().map(|piece| piece.text.as_str()).collect());
            [line.column.clone()].into_iter().chain(values).collect::<Vec<String>>()
        }));
        let mut steps = vec![["Evidence", "Level", "Weight", "Total"].map(String::from)];
        steps.extend(self.waterfall.steps.iter().map(|step| {
            [step.name.clone(), step.level.clone(), numbers::weight(step.weight), numbers::weight(step.total)]
        }));
        let (weight, probability) =
            (numbers::weight(self.match_weight), numbers::probability(self.waterfall.probability()));
        let reasons: Vec<[String; 1]> = self.reasons.iter().map(|reason| [reason.clone()]).collect();
        write!(
            f,
            "{}\n{}\nMatch weight {weight}, probability {probability}.\n{}",
            grid(&records, 3),
            grid(&steps, 2),
            grid(&reasons, 1)
        )
    }
}
