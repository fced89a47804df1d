//! Compares pairs by conditions in SQL, which come from a config's `levels` or from a model that
//! was imported from Splink. A pair's level is the first whose condition is true. As in SQL, a
//! condition on a missing value is neither true nor false.

use std::cmp::Ordering;
use std::mem::{swap, take};
use std::sync::Arc;

use super::distance::{within_damerau, within_levenshtein};
use super::frequency::TermFrequencies;
use super::ladder::Ladder;
use super::{Comparer, Evidence, LevelName, Memo, Pattern, measure};
use crate::base::ids::{Pair, ProfileId, ValueId, ordered};
use crate::base::packed::Lists;
use crate::config::{
    Adjustment, Comparison, Condition, ConditionalLevel, Derived, Distance, Level, Measure,
    Operand, Relation,
};
use crate::prepare::field::{Counted, Field, Profiles, Reading};

pub(super) struct Conditions<'a> {
    levels: Vec<BoundLevel<'a>>,
    /// The distances and other measures that the conditions read. Each is listed once, because
    /// several levels often test one measure against different bounds.
    measurements: Vec<Measurement<'a>>,
    names: Vec<String>,
    /// The field whose term frequencies count on the first level.
    first_field: &'a Field,
}

struct BoundLevel<'a> {
    test: Test<'a>,
    /// The level's position, or `None` if the condition means that there is nothing to compare.
    level: Option<u8>,
    /// The field that the level's term frequencies are of, with the commonness of each of its
    /// values against the level's u.
    commonness: Option<(&'a Field, Vec<f64>)>,
}

/// A [`Condition`] whose columns have been resolved to fields.
enum Test<'a> {
    All(Vec<Test<'a>>),
    Any(Vec<Test<'a>>),
    Not(Box<Test<'a>>),
    Missing(Cell<'a>),
    /// Either value is missing. Nearly every imported comparison starts with this test, so it is
    /// done in one pass and not as an `Any` of two.
    EitherMissing(Cell<'a>, Cell<'a>),
    Equal(Cell<'a>, Cell<'a>),
    Is(Cell<'a>, String),
    /// The two texts are within a number of edits. Testing the bound is far quicker than measuring
    /// the distance.
    Within(fn(&str, &str, usize) -> bool, [Cell<'a>; 2], usize),
    /// The measurement at a position stands in a relation to a bound.
    Measured(usize, Relation, f64),
    /// The cleaned values pass the test at this position of a ladder, or an earlier test.
    Passes(Arc<Ladder<'a>>, u8),
}

/// The value that the left or the right profile of a pair has in a field.
#[derive(Clone, Copy)]
struct Cell<'a> {
    field: &'a Field,
    is_right: bool,
}

struct Measurement<'a> {
    stated: (Measure, Vec<Operand>),
    /// Each operand, with its field's values as numbers if the measure reads those.
    operands: Vec<(Cell<'a>, Lists<f64>)>,
}

/// Pairs that are tested together. The lists of kept and rejected pairs hold positions in `pairs`.
struct Batch<'m> {
    /// The pairs, each with its lower profile on the left.
    pairs: Vec<Pair>,
    /// The result of each measurement for each pair, at `measurement * pairs.len() + pair`. The
    /// outer `None` means not yet measured, and the inner one means that there is no result.
    results: Vec<Option<Option<f64>>>,
    memo: &'m mut Memo,
}

fn field_of<'a>(profiles: &'a Profiles, value: &Derived) -> &'a Field {
    &profiles[&vec![Reading::derived(value)]]
}

impl<'a> Conditions<'a> {
    /// Binds a config's levels, of which some are in SQL. `cleaned` is the field of the
    /// comparison's columns, which the other levels test.
    pub fn of_ladder(comparison: &Comparison, cleaned: &'a Field, profiles: &'a Profiles) -> Self {
        let counted = comparison.counted_value().map(|value| field_of(profiles, value));
        let mut conditions = Self {
            levels: Vec::new(),
            measurements: Vec::new(),
            names: Level::names(&comparison.levels),
            first_field: counted.unwrap_or(cleaned),
        };
        let mut tests = Vec::new();
        if !comparison.levels.iter().any(Level::is_null_level) {
            let [left, right] = [false, true].map(|is_right| Cell { field: cleaned, is_right });
            tests.push((Test::EitherMissing(left, right), None));
        }
        let ladder = Arc::new(Ladder::new(cleaned, &comparison.tests()));
        let (mut in_ladder, mut positions) = (0.., 0..);
        for level in &comparison.levels {
            let test = match level {
                Level::Test(_) => {
                    Test::Passes(ladder.clone(), in_ladder.next().unwrap_or_default())
                }
                Level::Sql(level) => {
                    conditions.bind(&level.sql.tree().either_way_round(), profiles)
                }
            };
            tests.push((test, if level.is_null_level() { None } else { positions.next() }));
        }
        tests.push((Test::All(Vec::new()), Some(conditions.names.len() as u8 - 1)));
        let bound = |(test, level)| BoundLevel { test, level, commonness: None };
        Self { levels: tests.into_iter().map(bound).collect(), ..conditions }
    }

    /// Binds the levels of an imported model.
    pub fn imported(levels: &[ConditionalLevel], profiles: &'a Profiles) -> Self {
        let first =
            levels.iter().flat_map(ConditionalLevel::values).next().expect("the config is checked");
        let mut conditions = Self {
            levels: Vec::new(),
            measurements: Vec::new(),
            names: Vec::new(),
            first_field: field_of(profiles, &first),
        };
        for ConditionalLevel { name, when, frequency } in levels {
            let test = conditions.bind(when, profiles);
            let level = name.as_ref().map(|_| conditions.names.len() as u8);
            conditions.names.extend(name.clone());
            conditions.levels.push(BoundLevel {
                test,
                level,
                commonness: frequency.as_ref().map(|adjustment| commonness(adjustment, profiles)),
            });
        }
        conditions
    }

    fn bind(&mut self, condition: &Condition, profiles: &'a Profiles) -> Test<'a> {
        let cell = |operand: &Operand| Cell {
            field: field_of(profiles, operand.value()),
            is_right: matches!(operand, Operand::Right(_)),
        };
        match condition {
            Condition::All(parts) => {
                Test::All(parts.iter().map(|part| self.bind(part, profiles)).collect())
            }
            Condition::Any(parts)
                if let [Condition::Missing(a), Condition::Missing(b)] = &parts[..] =>
            {
                Test::EitherMissing(cell(a), cell(b))
            }
            Condition::Any(parts) => {
                Test::Any(parts.iter().map(|part| self.bind(part, profiles)).collect())
            }
            Condition::Not(part) => Test::Not(Box::new(self.bind(part, profiles))),
            Condition::Missing(only) => Test::Missing(cell(only)),
            Condition::Equal(a, b) => Test::Equal(cell(a), cell(b)),
            Condition::Is(only, text) => Test::Is(cell(only), text.clone()),
            Condition::Measured {
                measure:
                    Measure::Text(edits @ (Distance::Levenshtein | Distance::DamerauLevenshtein)),
                of,
                is: Relation::AtMost,
                bound: bound @ 0.0..,
                ..
            } => {
                let within = if *edits == Distance::Levenshtein {
                    within_levenshtein
                } else {
                    within_damerau
                };
                Test::Within(within, [cell(&of[0]), cell(&of[1])], *bound as u32 as usize)
            }
            Condition::Measured { measure, of, is, bound, .. } => {
                let stated = (*measure, of.clone());
                let position = self
                    .measurements
                    .iter()
                    .position(|measurement| measurement.stated == stated)
                    .unwrap_or(self.measurements.len());
                if position == self.measurements.len() {
                    let with_numbers = |cell: Cell<'a>| {
                        (
                            cell,
                            cell.field
                                .values
                                .iter()
                                .take_while(|_| measure::reads_numbers(*measure))
                                .map(measure::numbers)
                                .collect(),
                        )
                    };
                    self.measurements.push(Measurement {
                        stated,
                        operands: of.iter().map(cell).map(with_numbers).collect(),
                    });
                }
                Test::Measured(position, *is, *bound)
            }
        }
    }

    /// Leaves in `kept` the pairs for which `test` is known to equal `wanted`, and moves the other
    /// pairs to `rest`. A pair with a missing value moves to `rest` whichever is wanted.
    fn select(
        &self,
        test: &Test,
        wanted: bool,
        batch: &mut Batch,
        kept: &mut Vec<u32>,
        rest: &mut Vec<u32>,
    ) {
        let Batch { pairs, results, memo } = batch;
        match test {
            Test::Not(part) => self.select(part, !wanted, batch, kept, rest),
            Test::All(parts) | Test::Any(parts) if matches!(test, Test::All(_)) == wanted => {
                parts.iter().for_each(|part| self.select(part, wanted, batch, kept, rest));
            }
            Test::All(parts) | Test::Any(parts) => {
                let mut open = take(kept);
                for part in parts {
                    let mut tried = take(&mut open);
                    self.select(part, wanted, batch, &mut tried, &mut open);
                    kept.append(&mut tried);
                }
                rest.append(&mut open);
            }
            Test::Missing(only) => {
                partition(kept, rest, |at| only.value(pairs[at]).is_none() == wanted)
            }
            Test::EitherMissing(a, b) => partition(kept, rest, |at| {
                (a.value(pairs[at]).is_none() | b.value(pairs[at]).is_none()) == wanted
            }),
            Test::Equal(a, b) if std::ptr::eq(a.field, b.field) => partition(kept, rest, |at| {
                let a = a.value(pairs[at]);
                let b = b.value(pairs[at]);
                a.is_some() & b.is_some() & ((a == b) == wanted)
            }),
            Test::Equal(a, b) => partition(kept, rest, |at| {
                both([*a, *b], pairs[at]).is_some_and(|(a, b)| (a == b) == wanted)
            }),
            Test::Is(only, text) => partition(kept, rest, |at| {
                only.text(pairs[at]).is_some_and(|value| (value == text) == wanted)
            }),
            Test::Within(within, cells, edits) => {
                partition(kept, rest, |at| {
                    both(*cells, pairs[at]).is_some_and(|(a, b)| within(a, b, *edits) == wanted)
                });
            }
            Test::Passes(ladder, position) => partition(kept, rest, |at| {
                let (left, right) = pairs[at];
                ladder.level(left, right, memo).is_some_and(|level| (level <= *position) == wanted)
            }),
            Test::Measured(measurement, relation, bound) => partition(kept, rest, |at| {
                let result = *results[measurement * pairs.len() + at]
                    .get_or_insert_with(|| self.measurements[*measurement].read(pairs[at]));
                result.is_some_and(|result| relates(result, *relation, *bound) == wanted)
            }),
        }
    }
}

/// Leaves in `kept` the pairs that pass, and moves the others to `rest`. The loop has no branch,
/// because the processor could not predict which pairs pass.
#[inline]
fn partition(kept: &mut Vec<u32>, rest: &mut Vec<u32>, mut passes: impl FnMut(usize) -> bool) {
    let mut kept_count = 0;
    let mut rest_count = rest.len();
    rest.resize(rest_count + kept.len(), 0);
    for next in 0..kept.len() {
        let at = kept[next];
        let passed = passes(kept[next] as usize);
        kept[kept_count] = at;
        rest[rest_count] = at;
        kept_count += usize::from(passed);
        rest_count += usize::from(!passed);
    }
    kept.truncate(kept_count);
    rest.truncate(rest_count);
}

#[inline]
fn both<'a>([a, b]: [Cell<'a>; 2], pair: Pair) -> Option<(&'a str, &'a str)> {
    a.text(pair).zip(b.text(pair))
}

fn relates(result: f64, relation: Relation, bound: f64) -> bool {
    // DuckDB, which Splink runs on, sorts NaN above every number.
    let order = result.partial_cmp(&bound).unwrap_or(Ordering::Greater);
    match relation {
        Relation::Below => order.is_lt(),
        Relation::AtMost => order.is_le(),
        Relation::Exactly => order.is_eq(),
        Relation::AtLeast => order.is_ge(),
        Relation::Above => order.is_gt(),
    }
}

/// Returns the field of a term-frequency adjustment, and the commonness of each of its values.
fn commonness<'a>(adjustment: &Adjustment, profiles: &'a Profiles) -> (&'a Field, Vec<f64>) {
    let field = field_of(profiles, &Derived::plain(&adjustment.column));
    let (holders, total) = field.counts_by_value(Counted::RowsPerValue, || {
        let rows = field.profiles_by_value();
        (rows.iter().map(|rows| rows.len() as u32).collect(), rows.items().len() as u64)
    });
    let factor = |holders: u32| {
        let frequency = f64::from(holders) / total.max(1) as f64;
        (frequency.max(adjustment.least_frequency) / adjustment.u).powf(adjustment.weight)
    };
    (field, holders.into_iter().map(factor).collect())
}

impl<'a> Cell<'a> {
    #[inline]
    fn value(self, (left, right): Pair) -> Option<ValueId> {
        self.field.cell(if self.is_right { right } else { left })
    }

    #[inline]
    fn text(self, pair: Pair) -> Option<&'a str> {
        Some(&self.field.values[self.value(pair)?])
    }
}

impl Measurement<'_> {
    fn read(&self, pair: Pair) -> Option<f64> {
        let measure = self.stated.0;
        if measure::reads_numbers(measure) {
            let mut operands = [&[][..]; 4];
            for ((cell, numbers), operand) in self.operands.iter().zip(&mut operands) {
                *operand = &numbers[cell.value(pair)?];
            }
            return measure::of_numbers(measure, &operands[..self.operands.len()]);
        }
        measure::of_texts(measure, self.operands[0].0.text(pair), self.operands[1].0.text(pair))
    }
}

impl Comparer for Conditions<'_> {
    fn levels(&self) -> Vec<LevelName> {
        self.names.iter().map(|label| LevelName::from_label(label)).collect()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        let mut evidence = [Evidence::NONE];
        self.add(0, None, &[(left, right)], memo, &mut evidence);
        evidence[0].pattern.level(0).map(|level| level as u8)
    }

    fn field(&self) -> &Field {
        self.first_field
    }

    /// Tests one level's condition on all the pairs that no earlier level took, and then the next
    /// level's. That keeps each inner loop simple and quick.
    fn add(
        &self,
        position: usize,
        frequencies: Option<&TermFrequencies>,
        pairs: &[Pair],
        memo: &mut Memo,
        evidence: &mut [Evidence],
    ) {
        // A caller may pass any number of pairs, and the results of many more than this would not
        // fit in the cache.
        const AT_ONCE: usize = 1024;
        for (pairs, evidence) in pairs.chunks(AT_ONCE).zip(evidence.chunks_mut(AT_ONCE)) {
            let results = vec![None; pairs.len() * self.measurements.len()];
            let mut batch =
                Batch { pairs: pairs.iter().map(|&(a, b)| ordered(a, b)).collect(), results, memo };
            let mut open = Vec::from_iter(0..pairs.len() as u32);
            let mut passed = Vec::with_capacity(pairs.len());
            for level in &self.levels {
                swap(&mut open, &mut passed);
                self.select(&level.test, true, &mut batch, &mut passed, &mut open);
                let mut pattern = Pattern::NONE;
                pattern.set(position, level.level);
                for pair in passed.drain(..).map(|pair| pair as usize) {
                    evidence[pair].pattern.add(pattern);
                    if let (Some(frequencies), Some(0)) = (frequencies, level.level) {
                        let (left, right) = pairs[pair];
                        evidence[pair].commonness *=
                            frequencies.commonness(self.first_field, left, right);
                    }
                    if let Some((field, factors)) = &level.commonness {
                        let pair_factors = [pairs[pair].0, pairs[pair].1]
                            .map(|profile| field.cell(profile).map(|value| factors[value]));
                        evidence[pair].commonness *=
                            pair_factors.into_iter().flatten().reduce(f64::max).unwrap_or(1.0);
                    }
                }
            }
        }
    }
}
