//! Reads the weight, which is the column that says what each record is worth.
//!
//! Totals are what the user came for, so no money may go missing unseen. A cell that is no amount
//! stops the run, and so does a file that lacks the column. An empty cell is worth nothing.

use std::collections::BTreeSet;

use polars::prelude::Column;

use super::amount::CURRENCY_SIGNS;
use super::{Curation, Merge, amount_columns};
use crate::base::ids::RecordId;
use crate::base::naming::toml_key;
use crate::config::Config;
use crate::io::table::{Source, Table, Texts};
use crate::prepare::infer::{NumberHeader, number_header};
use crate::resolve::cluster::Entities;
use crate::{Error, Result};

/// A column is not taken for the weight under another header if the usual amounts of the two differ
/// by more than this factor. One of them may then be in thousands or in cents.
const MOST_SIZE_RATIO: f64 = 10.0;

/// Returns what each row of a table is worth, as [`Table::worth`] holds it.
pub(crate) fn worth(
    table: &Table,
    config: &Config,
    curation: &Curation,
) -> Result<Vec<Option<f64>>> {
    let entities = &Entities::restore(Vec::new(), &[]);
    Merge { table, entities, config, curation }.worth_of_rows()
}

impl Merge<'_> {
    /// Returns what each row is worth, or an empty list if there is no weight. A record that has
    /// gone from its source is worth nothing.
    pub(super) fn worth_of_rows(&self) -> Result<Vec<Option<f64>>> {
        let Some(name) = &self.config.merge.weight else { return Ok(Vec::new()) };
        if !self.table.worth.is_empty() {
            return Ok(self.table.worth.clone());
        }
        let column = self.table.column(name)?;
        let texts = Texts::of(&column)?;
        let amounts = self.amounts(&column, &texts)?;
        let is_present = |row: usize| self.curation.is_missing.get(row) != Some(&true);
        let mut currencies = RecordId::each(&amounts)
            .filter(|(row, _)| is_present(row.index()))
            .filter_map(|(row, amount)| Some((row, amount.as_ref()?.1)))
            .filter(|(_, currency)| !currency.is_empty());
        if let Some((_, first)) = currencies.next()
            && let Some((row, other)) = currencies.find(|&(_, other)| other != first)
        {
            let error =
                Error::input(format!("the weight is in {other} here, and in {first} before"));
            return Err(self.locate(error.mend("convert them to one currency"), name, row));
        }

        let mut worth = Vec::with_capacity(amounts.len());
        for Source { rows, .. } in &self.table.sources {
            let has_amounts = amounts[rows.clone()].iter().any(Option::is_some);
            worth.extend(rows.clone().map(|row| {
                let amount = amounts[row].filter(|_| is_present(row));
                has_amounts.then(|| amount.map_or(0.0, |(amount, _)| amount.to_f64()))
            }));
        }
        Ok(worth)
    }
}

/// Checks that the inputs which were just read have the weight wherever they have money. Returns
/// warnings about what the totals leave out.
pub(crate) fn check_coverage(
    table: &Table,
    config: &Config,
    curation: &Curation,
) -> Result<Vec<String>> {
    let Some(name) = &config.merge.weight else { return Ok(Vec::new()) };
    let column = table.column(name).ok();
    let mut is_absent = vec![column.is_none(); table.len()];
    for rows in column.iter().flat_map(|column| table.notes.rows_without(column.name())) {
        is_absent[rows.clone()].fill(true);
    }

    let mut warnings = Vec::new();
    for source in &table.sources {
        let Some(first) = source.rows.clone().find(|&row| is_absent[row]) else { continue };
        let file = table.notes.origins.iter().find(|(_, rows)| rows.contains(&first));
        let lacking = file.map_or(&source.rows, |(_, rows)| rows).clone();
        let lacking = Vec::from_iter(lacking.filter(|&row| is_absent[row]).map(RecordId::new));
        let lacking = table.excerpt(&lacking)?;
        let other = amount_columns::unruled(&lacking, config)?;
        let other = other.iter().find(|column| is_additive(column)).map(|column| column.name());
        let is_whole_source = !is_absent[source.rows.clone()].contains(&false);
        // A register beside the payments has no amounts, and that is no fault.
        if is_whole_source && other.is_none() {
            let source = &source.name;
            warnings.push(format!(
                "`{source}` has no column `{name}`, so it adds nothing to the totals"
            ));
            continue;
        }
        let rename = format!(
            "if its amounts have another header, put {} = {name:?} under [input.rename.{}] in a config",
            format_args!("{:?}", other.map_or("HEADER", |other| other.as_str())),
            toml_key(&source.name)
        );
        let otherwise = match other.filter(|_| is_whole_source) {
            Some(other) => {
                format!("if `{other}` is no part of the weight, give it a rule in [merge]")
            }
            None => "move the file out of the input".into(),
        };
        let place = file.map_or(source.name.clone(), |(file, _)| file.display().to_string());
        let problem = format!("it has no column `{name}`, so the totals would leave it out");
        return Err(Error::input(problem).at(place).mend(rename).or_mend(&otherwise));
    }

    if let Some(column) = column {
        let texts = Texts::of(&column)?;
        let is_blank =
            |&row: &usize| !is_absent[row] && !texts.get(row).is_some_and(super::is_quantity);
        let blanks = (0..table.len()).filter(is_blank).count();
        warnings.extend((blanks > 0).then(|| {
            format!("rows that have no amount in `{name}`, and so are worth 0: {blanks}")
        }));
    }
    warnings.extend(mixed_currencies(table, name, curation));
    Ok(warnings)
}

/// Warns if a column of currency codes has several. That is no error, because a ledger often names
/// an invoice's currency beside an amount that has been converted.
fn mixed_currencies(table: &Table, weight: &str, curation: &Curation) -> Option<String> {
    let column = curation.totals.currency_column()?;
    let texts = table.texts(column).ok()?;
    let codes = texts.filled().filter(|code| amount_columns::are_currencies(&[code]));
    let count = BTreeSet::from_iter(codes.map(str::to_uppercase)).len();
    (count > 1).then(|| {
        format!(
            "`{column}` names {count} currencies, but `{weight}` is added up as if it were in one"
        )
    })
}

/// Returns the renamings that give the weight to the layouts of a source that lack it. A layout is
/// the rows of the files that have the same headers. It must have just one column of amounts, whose
/// header names no other unit than the weight's, and whose amounts are of a like size.
pub(crate) fn under_other_headers(
    config: &Config,
    layouts: &[Table],
) -> Result<Vec<(String, String)>> {
    let Some(name) = &config.merge.weight else { return Ok(Vec::new()) };
    let Some((known, weight)) =
        layouts.iter().find_map(|layout| Some((layout, Column::from(layout.column(name).ok()?))))
    else {
        return Ok(Vec::new());
    };
    let size = amount_columns::usual_size(known, &weight)?;
    let mut renamings = Vec::new();
    for layout in layouts.iter().filter(|layout| layout.column(name).is_err()) {
        let mut candidates = amount_columns::unruled(layout, config)?;
        candidates.retain(|column| is_additive(column));
        let [only] = candidates[..] else { continue };
        let sizes = size.zip(amount_columns::usual_size(layout, only)?);
        let [units, other_units] = [&weight, only].map(|column| units_in(column.name()));
        let is_one_currency = |units: &[String]| matches!(units, [unit] if is_currency(unit));
        let are_units_alike =
            units == other_units || is_one_currency(&[units, other_units].concat());
        if are_units_alike && sizes.is_some_and(|(a, b)| a.max(b) <= MOST_SIZE_RATIO * a.min(b)) {
            renamings.push((only.name().to_string(), weight.name().to_string()));
        }
    }
    Ok(renamings)
}

fn is_additive(column: &Column) -> bool {
    number_header(column.name()) == NumberHeader::Additive
}

/// Returns the currencies and the numbers in a header, such as `£` and `000` in `Amount (£000)`.
fn units_in(header: &str) -> Vec<String> {
    let words = header.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| is_currency(word) || word.contains(char::is_numeric));
    let signs = header.matches(|c| CURRENCY_SIGNS.contains(c));
    signs.chain(words).map(str::to_uppercase).collect()
}

fn is_currency(word: &str) -> bool {
    !word.is_empty() && (CURRENCY_SIGNS.contains(word) || amount_columns::are_currencies(&[word]))
}
