//! Draws an audit's pairs one at a time, and works out how many pairs each drawn pair stands for.
//!
//! Picture a stratum's pairs laid end to end along a line in order of match weight, each with a
//! length in proportion to its chance of being drawn. The first draw is a random point on the line,
//! and each later draw falls in the middle of the widest gap between earlier ones. So whenever the
//! person stops, the draws are spread over the match weights as evenly as those of a systematic
//! sample.

use foldhash::HashMap;
use indexmap::IndexSet;
use polars::prelude::{Column, DataFrame};

use super::strata::{Strata, Unit};
use super::worth::worth_of_records;
use crate::Result;
use crate::assess::findings::{Findings, WORTH_COLUMNS, rounded};
use crate::base::ids::{RecordPair, ordered};
use crate::base::seeded::{fraction, mix};
use crate::resolve::cluster::Members;

/// The shares of an audit's pairs that come from merged pairs, near misses and far misses. Most go
/// to merged pairs, which measure precision, because no number of answers that a person would give
/// is enough to measure recall closely.
const SHARES: [f64; 3] = [0.8, 0.12, 0.08];

/// A stratum is treated as used up once this many draws in a row give pairs already drawn.
const MOST_REPEATS: usize = 2000;

pub(crate) struct AuditSample {
    pub(super) strata: [Stratum; 3],
    /// The pairs drawn so far, in the order of drawing, each with its lower row first.
    pub(super) drawn: IndexSet<RecordPair>,
    seed: u64,
}

pub(super) struct Stratum {
    units: Vec<Unit>,
    /// The position on the stratum's line at which each unit ends.
    ends: Vec<f64>,
    /// Where the first draw falls, as a fraction of the line's length.
    start: f64,
    /// The index in `units` of every draw so far, including draws that repeated an earlier one.
    draws: Vec<usize>,
    /// How many different pairs have been drawn from this stratum.
    found: usize,
    is_used_up: bool,
}

/// A pair that was drawn.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub rows: RecordPair,
    pub stands_for: f64,
    pub worth: f64,
}

impl AuditSample {
    /// Draws `count` pairs, or all that there are if the run has fewer. Without a `seed`, the
    /// config's seed is used.
    pub fn draw(findings: &Findings, seed: Option<u64>, count: usize) -> Result<Self> {
        let seed = seed.unwrap_or(findings.config.model.seed);
        let strata = Strata::new(findings, seed)?;
        let mut starts = (1..).map(|index| fraction(seed, index));
        let strata = [strata.merged(), strata.near_misses(), strata.far_misses()]
            .map(|units| Stratum::new(units, starts.next().unwrap_or_default()));
        let mut sample = Self { strata, drawn: IndexSet::new(), seed };
        while sample.drawn.len() < count && sample.draw_another().is_some() {}
        Ok(sample)
    }

    /// Draws one more pair, or returns `None` once every stratum is used up. The strata take turns
    /// in proportion to [`SHARES`], with some randomness, because in a fixed order a pair's
    /// position would tell the person whether the run merged it.
    pub(super) fn draw_another(&mut self) -> Option<RecordPair> {
        loop {
            let due = |stratum: usize| {
                let found = self.strata[stratum].found as u64;
                (found as f64 + fraction(mix(self.seed) ^ stratum as u64, found)) / SHARES[stratum]
            };
            let open = (0..SHARES.len()).filter(|&stratum| !self.strata[stratum].is_used_up);
            let next = open.min_by(|&a, &b| due(a).total_cmp(&due(b)))?;
            if let Some(pair) = self.strata[next].draw_new(&mut self.drawn) {
                return Some(pair);
            }
        }
    }

    pub fn pairs(&self) -> Vec<RecordPair> {
        self.drawn.iter().copied().collect()
    }

    /// Makes a table of some of the drawn pairs for a person to label. It leaves out the
    /// probabilities and the clusters' sizes and worth, which would sway the answers.
    pub fn questions(&self, findings: &Findings, pairs: &[RecordPair]) -> Result<DataFrame> {
        let drawn = self.strata.iter().flat_map(Stratum::drawn);
        let weights: HashMap<_, _> = drawn.map(|pair| (pair.rows, pair.stands_for)).collect();
        let weights = pairs.iter().map(|rows| (weights[rows] * 100.0).round() / 100.0);
        let mut questions =
            findings.questions(pairs)?.drop_many(["match_probability", "records_l", "records_r"]);
        if findings.has_worth() {
            questions = questions.drop_many(WORTH_COLUMNS);
            let worth = pairs.iter().map(|&rows| rounded(worth_of_records(findings, rows)));
            questions.with_column(Column::new("worth".into(), Vec::from_iter(worth)))?;
        }
        questions.with_column(Column::new("sampling_weight".into(), Vec::from_iter(weights)))?;
        questions
            .with_column(Column::new("seed".into(), vec![self.seed.to_string(); pairs.len()]))?;
        Ok(questions)
    }
}

impl Stratum {
    fn new(units: Vec<Unit>, start: f64) -> Self {
        let add = |end: &mut f64, unit: &Unit| {
            *end += unit.stands_for * unit.importance;
            Some(*end)
        };
        let ends = units.iter().scan(0.0, add).collect();
        Self { is_used_up: units.is_empty(), units, ends, start, draws: Vec::new(), found: 0 }
    }

    fn length(&self) -> f64 {
        self.ends.last().copied().unwrap_or_default()
    }

    /// Draws until it finds a pair that is not in `drawn`, and adds that pair to `drawn`.
    fn draw_new(&mut self, drawn: &mut IndexSet<RecordPair>) -> Option<RecordPair> {
        for _ in 0..MOST_REPEATS {
            // The offsets are van der Corput's sequence (0, 1/2, 1/4, 3/4 and so on), in which each
            // number halves the widest gap left by the earlier ones.
            let offset = f64::from((self.draws.len() as u32).reverse_bits()) / 2_f64.powi(32);
            let point = (self.start + offset).fract() * self.length();
            let unit = self.ends.partition_point(|&end| end <= point).min(self.units.len() - 1);
            self.draws.push(unit);
            let (a, b) = self.units[unit].rows;
            if drawn.insert(ordered(a, b)) {
                self.found += 1;
                self.is_used_up = self.found == self.units.len();
                return Some(ordered(a, b));
            }
        }
        self.is_used_up = true;
        None
    }

    /// Whether every pair of the stratum has been drawn, with none left out by thinning.
    pub fn is_complete(&self) -> bool {
        self.found == self.units.len() && self.units.iter().all(|unit| unit.stands_for == 1.0)
    }

    /// Returns the pairs drawn so far in order of match weight, each with the number of the
    /// stratum's pairs that it stands for.
    pub fn drawn(&self) -> Vec<Drawn> {
        let mut draws = self.draws.clone();
        draws.sort_unstable();
        let is_complete = self.is_complete();
        let length_per_draw = self.length() / draws.len() as f64;
        let drawn = |repeats: &[usize]| {
            let Unit { rows: (a, b), importance, worth, .. } = self.units[repeats[0]];
            let stands_for =
                if is_complete { 1.0 } else { repeats.len() as f64 * length_per_draw / importance };
            Drawn { rows: ordered(a, b), stands_for, worth }
        };
        draws.chunk_by(|a, b| a == b).map(drawn).collect()
    }
}
