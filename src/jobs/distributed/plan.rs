//! Takes a job, a sample and the workers' sums, and gives all that every worker must know. It stays
//! small however many records there are.

use std::sync::Arc;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::messages::{Message, Outbox};
use super::{binaries, integers};
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;
use crate::config::{Config, Kind};
use crate::prepare::field::{Cleaner, Counted, Frequencies, Profiles, Reading, date_orders};
use crate::resolve::merge::Totals;
use crate::score::block::search::SearchPlan;
use crate::score::compare::{Comparers, Groups};
use crate::score::matcher::{MatchPlan, Matcher};
use crate::score::model::Model;
use crate::score::model::pooled::{Pool, Seen};

use crate::io::table::{DateOrders, adopt_renames, path_of};
use crate::prepare::infer;
use crate::score::block;
use crate::{Error, Job, Result};

/// The driver fills it in as the run goes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub(super) config: Config,
    /// Given, or trained once the pairs have been observed.
    pub model: Option<Model>,
    /// Empty where ids are row numbers.
    pub id_columns: Vec<String>,
    /// How many different profiles the records make.
    pub profiles: u32,
    /// How many of those go in a bucket.
    pub bucket_size: u32,
    /// What a person should know before trusting the result.
    pub warnings: Vec<String>,
    pub(super) date_orders: DateOrders,
    pub(super) totals: Totals,
    sums: Vec<(SumOf, u64)>,
}

/// What the workers' sums are of.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum SumOf {
    /// A count table's total, by its field's position.
    Total(usize, Counted),
    /// For the term frequencies of the comparison at a position.
    Holders(usize),
    SquaredHolders(usize),
    Proposed,
    Seen(Seen),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sum(SumOf, u64);

impl Message for Sum {
    const TOPIC: &str = "sum";
}

impl Sum {
    pub fn rows(sums: Vec<Self>) -> Result<DataFrame> {
        let names: Result<Vec<_>, _> =
            sums.iter().map(|Sum(sum_of, _)| postcard::to_stdvec(sum_of)).collect();
        let amounts = Vec::from_iter(sums.iter().map(|Sum(_, amount)| *amount as i64));
        Ok(df!("name" => names.map_err(Error::internal)?, "amount" => amounts)?)
    }

    fn of_rows(rows: &DataFrame) -> Result<Vec<(SumOf, u64)>> {
        let sum_of = |(name, amount)| {
            Ok((postcard::from_bytes(name).map_err(Error::internal)?, amount as u64))
        };
        binaries(rows, "name")?.into_iter().zip(integers(rows, "amount")?).map(sum_of).collect()
    }
}

impl Outbox {
    pub(super) fn add(&mut self, sum_of: SumOf, amount: u64) -> Result<()> {
        self.send(0, &Sum(sum_of, amount))
    }
}

impl Plan {
    /// Takes a job's config and model. `columns` is the input without any rows.
    pub fn new(job: &Job, columns: &DataFrame, bucket_size: u32) -> Result<Self> {
        let mut config = job.config_or(Config::default())?;
        adopt_renames(columns, &mut config.input)?;
        if config.semantic.is_some() {
            return Err(Error::config("embeddings are not searched on Spark")
                .mend("leave out [semantic], or run on one machine"));
        } else if config.model.labels.is_some() || config.model.label_column.is_some() {
            return Err(Error::config("training on Spark reads no labels")
                .mend("train on one machine with a part of the records, and pass that model"));
        } else if config.output.lineage {
            return Err(Error::config("Spark gives no lineage")
                .mend("leave out output.lineage, or run on one machine"));
        }
        let mut id_columns = config.input.id.clone();
        if id_columns.is_empty() && path_of("id", columns, &config.input).is_ok() {
            id_columns.push("id".into());
        }
        let model = job.model.clone();
        let warnings = Vec::new();
        let date_orders = DateOrders::default();
        let sums = Vec::new();
        Ok(Self {
            config,
            model,
            id_columns,
            profiles: 0,
            bucket_size,
            warnings,
            date_orders,
            totals: Totals::default(),
            sums,
        })
    }

    /// Whether the user named the id columns, so that row numbers may not stand in for them.
    pub fn needs_ids(&self) -> bool {
        !self.config.input.id.is_empty()
    }

    /// Where a flat column is nested in the input.
    pub fn path_of(&self, column: &str, columns: &DataFrame) -> Result<Vec<String>> {
        path_of(column, columns, &self.config.input)
    }

    /// Where the column is nested by which a second sample should be drawn, if one would help.
    pub fn subject(&self, sample: &DataFrame) -> Result<Option<Vec<String>>> {
        let column = infer::subject_column(&self.config, &self.table_of(sample)?)?;
        let records = super::records::unwrapped(sample)?;
        Ok(column.and_then(|column| self.path_of(&column, &records).ok()))
    }

    /// Infers what the config leaves out for so many records, how dates are written, and which
    /// columns hold amounts.
    pub fn complete(
        &mut self,
        sample: &DataFrame,
        namesakes: &DataFrame,
        records: usize,
    ) -> Result<()> {
        let table = self.table_of(sample)?;
        let namesakes = self.table_of(namesakes)?;
        self.config =
            infer::complete_from_samples(self.config.clone(), &table, &namesakes, records)?;
        let layout = Layout::of(self);
        let mut dated = layout.matching.recipes().clone();
        for column in self.config.merge.ranked_columns() {
            dated.insert(vec![Reading::new(column, Cleaner::Of(Kind::Date))]);
        }
        self.date_orders = date_orders(&table, &dated)?;
        self.totals = Totals::found_in(&table, &self.config)?;
        self.warnings.extend(self.config.inferred.warnings.iter().cloned());
        self.warnings.extend(table.renamed.iter().map(ToString::to_string));
        // A model that does not fit its config is better refused here than on every worker.
        match self.model {
            Some(_) => self.matcher()?.scorer(&layout.no_profiles()).map(drop),
            None => Ok(()),
        }
    }

    /// Takes each name's summed amount.
    pub fn add_sums(&mut self, sums: &DataFrame) -> Result<()> {
        self.sums.extend(Sum::of_rows(sums)?);
        Ok(())
    }

    /// Runs EM on the sums of what the workers observed.
    pub fn train(&mut self, sums: &DataFrame) -> Result<()> {
        let seen = Sum::of_rows(sums)?.into_iter().filter_map(|(sum_of, count)| match sum_of {
            SumOf::Seen(seen) => Some((seen, count)),
            _ => None,
        });
        let none = Layout::of(self).no_profiles();
        let (model, em) = self.pool().train(seen, &self.comparers(&none))?;
        self.warnings.extend(em.warning());
        self.model = Some(model);
        Ok(())
    }

    pub(super) fn buckets(&self) -> u32 {
        self.profiles.div_ceil(self.bucket_size).max(1)
    }

    pub(super) fn bucket_of(&self, profile: ProfileId) -> u32 {
        profile.0 / self.bucket_size
    }

    pub(super) fn sum(&self, wanted: SumOf) -> u64 {
        self.sums.iter().filter(|(sum_of, _)| *sum_of == wanted).map(|(_, amount)| amount).sum()
    }

    pub(super) fn pool(&self) -> Pool<'_> {
        Pool {
            config: &self.config,
            profiles: self.profiles as usize,
            proposed: self.sum(SumOf::Proposed),
        }
    }

    /// With the usual frequencies of the whole input.
    pub(super) fn comparers<'a>(&self, profiles: &'a Profiles) -> Comparers<'a> {
        let mut comparers = Comparers::new(&self.config, profiles);
        comparers.set_usual_frequencies((0..).map(|at| {
            match self.sum(SumOf::Holders(at)) as f64 {
                0.0 => Some(1.0),
                holders => Some(self.sum(SumOf::SquaredHolders(at)) as f64 / holders.powi(2)),
            }
        }));
        comparers
    }

    /// It has no frequencies, because each bucket's profiles bring the counts of their own values.
    pub(super) fn matcher(&self) -> Result<Matcher> {
        let model =
            self.model.as_ref().ok_or_else(|| Error::internal("no model has been trained"))?;
        Ok(Matcher::new(MatchPlan::new(self.config.clone()), model.clone(), None))
    }
}

/// What a config reads and counts. Fields go by their position among its recipes.
pub(super) struct Layout {
    pub matching: MatchPlan,
    /// The counts that comparing needs, each with its field.
    pub count_tables: Vec<(usize, Counted)>,
    pub searches: Vec<SearchedField>,
}

/// A rule that searches, and its field, each by its position.
#[derive(Clone, Copy)]
pub(super) struct SearchedField {
    pub rule: usize,
    pub field: usize,
}

impl Layout {
    pub fn of(Plan { config, .. }: &Plan) -> Self {
        let mut layout = Self {
            matching: MatchPlan::new(config.clone()),
            count_tables: Vec::new(),
            searches: Vec::new(),
        };
        // Comparers of no profiles at all still ask for every count that they would use.
        let frequencies = Arc::new(Frequencies::default());
        let none = layout.no_profiles().counted_by(Some(&frequencies));
        drop((layout.matching.comparers(&none), Groups::of(config, &none)));
        for (field, counted) in frequencies.recorded() {
            // Which field has a comparison's term frequencies can depend on the records.
            let fields = if let Counted::Holders(_) = counted {
                0..layout.matching.recipes().len()
            } else {
                field..field + 1
            };
            layout.count_tables.extend(fields.map(|field| (field, counted)));
        }
        for (at, rule) in config.blocking.iter().enumerate() {
            let field = SearchPlan::of(rule, 0).and_then(|_| {
                layout.matching.recipes().get_index_of(&block::recipes(rule, config)[0])
            });
            layout.searches.extend(field.map(|field| SearchedField { rule: at, field }));
        }
        layout
    }

    fn no_profiles(&self) -> Profiles {
        Profiles::read(self.matching.recipes().clone(), &[], Lists::default())
    }
}
