//! Renders a match's `report.html`, which shows what was matched, what was learned of the queries,
//! and the answers that are most worth a look.

use askama::Template;

use super::Matches;
use crate::Result;
use crate::assess::findings::Detail;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::jobs::lookup::Status;
use crate::present::pages;
use crate::present::report::{Heading, Wording};

/// The histogram of probabilities has this many bars.
const BANDS: usize = 10;
const MOST_EXAMPLES: usize = 15;
const MOST_WORDS: usize = 40;
/// The report lists a word as optional if at least this share of its uses add it to a name.
const LEAST_OPTIONAL_SHARE: f32 = 0.5;

#[derive(Template)]
#[template(path = "matches.html")]
struct Report {
    heading: Heading,
    understood: Vec<[String; 2]>,
    /// The histogram's bars. Each has a range of probability, the number of queries in that range,
    /// and the bar's length in percent.
    bands: Vec<[String; 3]>,
    optional_words: Vec<String>,
    cut_widths: String,
    lists: Vec<List>,
}

struct List {
    title: &'static str,
    note: &'static str,
    /// Each row has a query's id and text, and then its best entry's id, name and probability.
    rows: Vec<[String; 5]>,
}

pub(super) fn render(matches: &Matches) -> Result<String> {
    let Matches { summary, both, .. } = matches;
    let model = matches.model();
    let hides = model.config.output.hide_values;
    let mut words = Vec::from_iter(
        model.optional_words.iter().filter(|(_, share)| **share >= LEAST_OPTIONAL_SHARE && !hides),
    );
    words.sort_by(|a, b| b.1.total_cmp(a.1));
    let wording = Wording::new(
        hides,
        [matches.register.index.entries.records.evidence_names(), matches.queries.evidence_names()]
            .concat(),
    );
    let [queries, register] =
        [0, 1].map(|side| wording.numbered("source", side, &both.sources[side].name));
    pages::render(&Report {
        heading: Heading {
            sources: format!("The queries of {queries} against {register}"),
            figures: vec![
                ("queries", numbers::count(summary.queries)),
                ("entries", numbers::count(summary.entries)),
                ("matched", numbers::count(summary.matched)),
                ("left for review", numbers::count(summary.review_queue)),
                ("have no entry", numbers::count(summary.unmatched)),
            ],
            ..Heading::new(&summary.checks, &summary.warnings, hides)
        },
        understood: wording.understood(summary.understood.clone()),
        bands: bands(matches),
        optional_words: words.into_iter().take(MOST_WORDS).map(|(word, _)| word.clone()).collect(),
        cut_widths: Vec::from_iter(model.cut_widths.iter().map(usize::to_string)).join(", "),
        lists: if hides { Vec::new() } else { lists(matches)? },
    })
}

fn bands(matches: &Matches) -> Vec<[String; 3]> {
    let mut counts = [0_usize; BANDS];
    for query in matches.queries.rows() {
        counts[((matches.best_probability(query) * BANDS as f64) as usize).min(BANDS - 1)] += 1;
    }
    let most = counts.into_iter().max().unwrap_or(0).max(1);
    let band = |(position, count): (usize, usize)| {
        let range = format!(
            "{:.1} to {:.1}",
            position as f64 / BANDS as f64,
            (position + 1) as f64 / BANDS as f64
        );
        [range, numbers::count(count), format!("{:.1}", 100.0 * count as f64 / most as f64)]
    };
    counts.into_iter().enumerate().rev().map(band).collect()
}

fn lists(matches: &Matches) -> Result<Vec<List>> {
    let index = &*matches.register.index;
    let texts = matches
        .queries
        .seen_as(&[index.subject()], &matches.model().columns)?
        .texts(&index.subject())?;
    let mut likeliest_first = matches.queries.order.clone();
    likeliest_first.retain(|&query| !matches.ranked[query].is_empty());
    likeliest_first
        .sort_by(|&a, &b| matches.ranked[b][0].weight.total_cmp(&matches.ranked[a][0].weight));
    let having = |status| {
        likeliest_first.iter().copied().filter(move |&query| matches.status(query) == status)
    };
    let list = |title, note, queries: &mut dyn Iterator<Item = RecordId>| {
        let queries = Vec::from_iter(queries.take(MOST_EXAMPLES));
        let row = |(&query, name): (&RecordId, crate::io::table::RecordName)| {
            let best = matches.ranked[query][0];
            let values = [
                &name.id,
                texts.get(query.index()).unwrap_or(""),
                index.entries.id(best.entry),
                index.caption(best.entry),
            ];
            let [id, text, entry, caption] = values.map(|value| Detail::BRIEF.show(value));
            [id, text, entry, caption, numbers::probability(best.probability())]
        };
        Ok(List {
            title,
            note,
            rows: queries.iter().zip(matches.queries.record_names(&queries)?).map(row).collect(),
        })
    };
    let stride = matches.summary.review_queue.div_ceil(MOST_EXAMPLES).max(1);
    [
        list(
            "The weakest matches",
            "If many of these are wrong, raise --threshold.",
            &mut having(Status::Match).rev(),
        ),
        list(
            "Left for review",
            "An even sample. Decide them with onefold review.",
            &mut having(Status::Review).step_by(stride),
        ),
        list("The nearest misses", "These are taken to have no entry.", &mut having(Status::None)),
    ]
    .into_iter()
    .collect()
}
