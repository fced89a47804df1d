//! Takes a run's findings, and gives `report.html`. It needs no other file, and its size and cost
//! hardly grow with the input's.

mod blocking;
mod clusters;
mod columns;
mod model;

use askama::Template;

pub(crate) use blocking::Blocking;

use crate::Result;
use crate::findings::Findings;
use crate::model::{Convergence, Histogram};
use crate::pages::{self, numbers};

/// What the report needs beside the findings.
pub(crate) struct Overview<'a> {
    pub warnings: &'a [String],
    pub queued: usize,
    pub em: Option<&'a Convergence>,
    pub histogram: &'a Histogram,
    pub blocking: &'a Blocking,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report {
    sources: String,
    warnings: Vec<String>,
    understood: Vec<[String; 2]>,
    figures: [(&'static str, String); 5],
    scores: model::Scores,
    sizes: Vec<Bar>,
    clusters: [clusters::List; 2],
    weights: model::Weights,
    training: model::Training,
    blocking: blocking::Section,
    columns: columns::Section,
}

struct Bar {
    label: String,
    text: String,
    /// In percent.
    size: String,
    class: &'static str,
}

impl Bar {
    fn new(label: String, text: String, share: f64) -> Self {
        Self { label, text, size: format!("{:.1}", 100.0 * share.clamp(0.0, 1.0)), class: "" }
    }

    fn logarithmic(label: String, count: u64, most: u64) -> Self {
        Self::new(
            label,
            numbers::count(count),
            (count as f64).ln_1p() / (most.max(1) as f64).ln_1p(),
        )
    }
}

pub(crate) fn render(findings: &Findings, overview: &Overview) -> Result<String> {
    let records = findings.table.len();
    let entities = findings.entities.rows.len();
    let sources = findings.table.sources.iter();
    let sources = sources.map(|source| {
        format!("{} ({})", source.name, numbers::counted(source.rows.len(), "record"))
    });
    let (clusters, columns) =
        rayon::join(|| clusters::lists(findings), || columns::Section::of(findings));
    pages::render(&Report {
        sources: format!("From {}", sources.collect::<Vec<_>>().join(", ")),
        warnings: warnings(overview.warnings, findings.config.output.hide_values),
        understood: findings.config.understood(findings.table.value_names()).lines(),
        figures: [
            ("records in", numbers::count(records)),
            ("entities out", numbers::count(entities)),
            (
                "of records folded away",
                numbers::percent((records - entities) as f64, records as f64),
            ),
            ("pairs compared", numbers::count(overview.histogram.total())),
            ("queued for review", numbers::count(overview.queued)),
        ],
        scores: model::Scores::of(overview.histogram, &findings.config.cluster),
        sizes: clusters::sizes(findings.entities),
        clusters: clusters?,
        weights: model::Weights::of(findings.matcher.model(), overview.em),
        training: model::Training::of(overview.em),
        blocking: blocking::Section::of(overview.blocking, findings)?,
        columns: columns?,
    })
}

pub(crate) fn warnings(all: &[String], hide_values: bool) -> Vec<String> {
    const MOST_SHOWN: usize = 20;
    let (shown, rest) = all.split_at(if hide_values { 0 } else { all.len().min(MOST_SHOWN) });
    let why = if hide_values { "that may quote records" } else { "more" };
    let pointer = (!rest.is_empty())
        .then(|| format!("summary.json has {} {why}.", numbers::counted(rest.len(), "warning")));
    shown.iter().cloned().chain(pointer).collect()
}
