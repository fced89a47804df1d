//! Takes the strata, and gives pairs one after another, each with the number that it stands for.
//!
//! A stratum's pairs lie along a line in the order of their weights, each as long as its chance.
//! From a random start, each draw falls in the widest gap that the others have left. So the draws
//! are spread over the weights as evenly as a systematic sample's, wherever one stops.

use foldhash::HashMap;
use indexmap::IndexSet;
use polars::prelude::{Column, DataFrame};

use super::strata::{Strata, Unit};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{RecordPair, ordered};
use crate::base::seeded::{fraction, mix};

/// The share of the pairs that are merges, near misses and far misses. No number of answers that a
/// person would give pins recall down, so most go to precision.
const SHARES: [f64; 3] = [0.8, 0.12, 0.08];

/// A stratum is used up once so many draws in a row have all been repeats.
const MOST_REPEATS: usize = 2000;

pub(crate) struct AuditSample {
    pub(super) strata: [Stratum; 3],
    /// Each once, with its lower row first.
    pub(super) drawn: IndexSet<RecordPair>,
    seed: u64,
}

pub(super) struct Stratum {
    units: Vec<Unit>,
    /// Where each unit ends on the line.
    ends: Vec<f64>,
    start: f64,
    /// The unit of each draw, repeats too.
    draws: Vec<usize>,
    /// How many different pairs those are.
    found: usize,
    is_used_up: bool,
}

/// A pair that was drawn.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub rows: RecordPair,
    pub stands_for: f64,
}

impl AuditSample {
    /// Without a seed, it takes the config's.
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

    /// None once every stratum is used up. The strata take turns by their shares, but by lot, or a
    /// pair's position would tell whether it was merged.
    pub(super) fn draw_another(&mut self) -> Option<RecordPair> {
        loop {
            let due = |at: usize| {
                let found = self.strata[at].found as u64;
                (found as f64 + fraction(mix(self.seed) ^ at as u64, found)) / SHARES[at]
            };
            let open = (0..SHARES.len()).filter(|&at| !self.strata[at].is_used_up);
            let next = open.min_by(|&a, &b| due(a).total_cmp(&due(b)))?;
            if let Some(pair) = self.strata[next].draw_new(&mut self.drawn) {
                return Some(pair);
            }
        }
    }

    pub fn pairs(&self) -> Vec<RecordPair> {
        self.drawn.iter().copied().collect()
    }

    /// Some of its pairs as a table to label, without their scores or clusters.
    pub fn questions(&self, findings: &Findings, pairs: &[RecordPair]) -> Result<DataFrame> {
        let all = self.strata.iter().flat_map(Stratum::drawn);
        let weights: HashMap<_, _> = all.map(|own| (own.rows, own.stands_for)).collect();
        let weights = pairs.iter().map(|rows| (weights[rows] * 100.0).round() / 100.0);
        let mut questions =
            findings.questions(pairs)?.drop_many(["match_probability", "records_l", "records_r"]);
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

    fn draw_new(&mut self, drawn: &mut IndexSet<RecordPair>) -> Option<RecordPair> {
        for _ in 0..MOST_REPEATS {
            // Van der Corput's sequence: 0, 1/2, 1/4, 3/4 and so on.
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

    /// Whether every pair of it has been drawn.
    pub fn is_complete(&self) -> bool {
        self.found == self.units.len() && self.units.iter().all(|unit| unit.stands_for == 1.0)
    }

    /// In their order on the line.
    pub fn drawn(&self) -> Vec<Drawn> {
        let mut draws = self.draws.clone();
        draws.sort_unstable();
        let is_complete = self.is_complete();
        let each = self.length() / draws.len() as f64;
        let drawn = |repeats: &[usize]| {
            let Unit { rows: (a, b), importance, .. } = self.units[repeats[0]];
            let stands_for =
                if is_complete { 1.0 } else { repeats.len() as f64 * each / importance };
            Drawn { rows: ordered(a, b), stands_for }
        };
        draws.chunk_by(|a, b| a == b).map(drawn).collect()
    }
}
