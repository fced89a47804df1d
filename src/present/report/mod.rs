//! Builds `report.html`, the page from which a user judges a run. The page needs no other file. Its
//! sections work from samples and short lists, so its size and cost hardly grow with the input.

mod blocking;
mod card;
mod clusters;
mod columns;
mod heading;
mod largest;
mod model;
mod wording;

use askama::Template;

pub(crate) use blocking::Blocking;
pub(crate) use heading::Heading;
pub(crate) use wording::Wording;

use crate::Result;
use crate::assess::findings::Findings;
use crate::assess::verdict::Checks;
use crate::base::numbers;
use crate::present::pages;
use crate::resolve::merge::Curation;
use crate::score::model::{Convergence, Histogram};

/// The facts about a run that the report needs and that [`Findings`] does not hold.
pub(crate) struct Overview<'a> {
    pub command: Option<&'a str>,
    pub checks: &'a Checks,
    /// For a sync of a store, each kind of change with its count. It is empty for any other run.
    pub changes: Vec<(&'static str, usize)>,
    pub pairs_compared: u64,
    pub warnings: &'a [String],
    pub queued: usize,
    pub em: Option<&'a Convergence>,
    pub histogram: &'a Histogram,
    pub blocking: &'a Blocking,
    pub curation: &'a Curation,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report {
    heading: Heading,
    changes: String,
    has_pairs: bool,
    understood: Vec<[String; 2]>,
    largest: Option<largest::Section>,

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
    /// The bar's length, as a percentage of the longest possible bar.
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
    let Findings { table, config, .. } = findings;
    let wording = &Wording::of(findings);
    let (clusters, columns) = rayon::join(
        || clusters::lists(findings, wording),
        || columns::Section::of(findings, wording),
    );
    let changes =
        overview.changes.iter().map(|&(name, count)| format!("{} {name}", numbers::count(count)));
    let worth = findings.worth();
    let largest = |worth| largest::Section::of(findings, worth, overview.curation, wording);
    pages::render(&Report {
        heading: heading(findings, overview, wording),
        largest: worth.as_ref().map(largest).transpose()?,
        changes: Vec::from_iter(changes).join(", "),
        has_pairs: table.len() > 1,
        understood: wording.understood(config.understood(table.value_names())),
        scores: model::Scores::of(findings, overview, wording),
        sizes: clusters::sizes(findings.entities),
        clusters: clusters?,
        weights: model::Weights::of(findings, overview.em, wording),
        training: model::Training::of(overview.em),
        blocking: blocking::Section::of(overview.blocking, findings, wording)?,
        columns: columns?,
    })
}

fn heading(findings: &Findings, overview: &Overview, wording: &Wording) -> Heading {
    let records = findings.table.len();
    let entities = findings.entities.rows.len();
    let sources = findings.table.sources.iter().enumerate().map(|(position, source)| {
        format!(
            "{} ({})",
            wording.numbered("source", position, &source.name),
            numbers::counted(source.rows.len(), "record")
        )
    });
    let mut figures = vec![
        ("records in", numbers::count(records)),
        ("entities out", numbers::count(entities)),
        ("of records folded away", numbers::percent((records - entities) as f64, records as f64)),
        (
            if overview.changes.is_empty() {
                "pairs compared"
            } else {
                "pairs compared by this sync"
            },
            numbers::count(overview.pairs_compared),
        ),
        ("queued for review", numbers::count(overview.queued)),
    ];
    if records < 2 {
        figures.truncate(2);
    }
    Heading {
        sources: format!("From {}", Vec::from_iter(sources).join(", ")),
        command: overview.command.filter(|_| !wording.hides).map(String::from),
        figures,
        ..Heading::new(overview.checks, overview.warnings, wording.hides)
    }
}
