//! Reads a sync's inputs as a batch, in which each record appears once, under an id that lasts from
//! run to run.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::config::{Config, RenamesBySource, Repeats, same_column};
use crate::io::table::flatten::renames::Renames;
use crate::io::table::flatten::{Flat, stack};
use crate::io::table::identity::digest::{as_given, digests};
use crate::io::table::identity::ids::{self, Ids, name_rows};
use crate::io::table::identity::whole_number::whole_number;
use crate::io::table::{Align, Input, MatchHeaders, Table, Texts, take};
use crate::{Error, Result};

/// The source name of a sync's inputs unless `--source` gives one. It does not depend on the file's
/// name, which often changes nightly.
pub(crate) const USUAL_SOURCE: &str = "default";

/// The names of the id columns, by source.
pub(crate) type IdColumns = IndexMap<String, Vec<String>>;

/// What a store knows of its sources from their earlier batches.
#[derive(Clone, Copy)]
pub(crate) struct Remembered<'a> {
    pub id_columns: &'a IdColumns,
    pub renames: &'a RenamesBySource,
}

#[derive(Clone, Default)]
pub(crate) struct Batch {
    pub table: Table,
    pub id_columns: IdColumns,
    /// Each row's id, as the text that a store keeps.
    pub ids: Vec<String>,
    /// Each row's digest of its values other than the id.
    pub digests: Vec<u64>,
    /// For each source, the ids that were written as decimals, such as `1001,00`, each with its
    /// plain form. An earlier release may have stored them as they were written.
    pub dressed_ids: HashMap<String, HashMap<String, String>>,
}

impl Batch {
    /// Reads the inputs. Those of one name are one source. Unless the config names id columns, a
    /// source keeps those that are `remembered`. Changed headers are looked for only in a source
    /// that is new.
    pub fn load(
        inputs: &[Input],
        config: &Config,
        remembered: Remembered,
        match_headers: MatchHeaders,
        align: Option<Align>,
    ) -> Result<Self> {
        let known = remembered.id_columns;
        let mut by_source = IndexMap::<&str, Vec<&Input>>::new();
        inputs.iter().for_each(|input| {
            by_source.entry(input.name().unwrap_or(USUAL_SOURCE)).or_default().push(input)
        });
        let sources =
            Vec::from_iter(by_source.keys().copied().chain(known.keys().map(String::as_str)));
        let renames = Renames::new(&config.input, sources.iter().copied())?;
        let mut batch = Self::default();
        let mut parts = Vec::new();
        let mut files = Vec::new();
        for (source, inputs) in by_source {
            if source.is_empty() {
                return Err(Error::call("a source's name is empty")
                    .mend("give it a name, or leave out --source"));
            }
            let stated = config.input.id_of(source, &sources);
            let named = [Some(&stated), known.get(source)]
                .into_iter()
                .flatten()
                .find(|named| !named.is_empty());
            let mut dressed = HashMap::default();
            let mut pieces = Vec::new();
            let mut origins = Origins::default();
            let mut all_ids = Vec::new();
            let mut columns = Vec::new();
            for input in inputs {
                let mut piece = input.read(&config.input, &mut files)?;
                let found = renames
                    .apply(source, &mut piece, Some(remembered.renames))
                    .and_then(|()| match known.contains_key(source) {
                        true => Ok(()),
                        false => piece.unite_changed_headers(source, match_headers),
                    })
                    .and_then(|()| read_ids(&piece, named, config, &mut dressed));
                let (piece_columns, piece_ids) =
                    found.map_err(|error| error.at(input.describe()))?;
                origins.0.push((input.describe(), all_ids.len()));
                all_ids.extend(piece_ids);
                pieces.push(piece);
                columns = piece_columns;
            }
            let part =
                batch.take_once(stack::stack(pieces)?, all_ids, &columns, &origins, config)?;
            batch.dressed_ids.insert(source.to_owned(), dressed);
            parts.push((source.to_owned(), part.0, part.1));
        }
        if !parts.is_empty() {
            if let Some(align) = align {
                Table::align(&mut parts, align)?;
            }
            for (source, part, ids) in &parts {
                batch.digests.extend(digests_beside(part, &ids.columns)?);
                batch.id_columns.insert(source.clone(), ids.columns.clone());
            }
            batch.table = Table::of_parts(parts, files, config.input.date_order)?;
        }
        Ok(batch)
    }

    /// Drops a source's rows whose id repeats, as `--repeats` says, and adds the remaining ids to
    /// the batch. Returns the remaining rows with their ids.
    fn take_once(
        &mut self,
        mut part: Flat,
        ids: Vec<String>,
        columns: &[String],
        origins: &Origins,
        config: &Config,
    ) -> Result<(Flat, Ids)> {
        let positions: Vec<usize> =
            columns.iter().map(|column| part.position(column)).collect::<Result<_>>()?;
        let texts: Texts = ids.iter().map(Some).collect();
        let sorted = ids::sorted(&texts, 0..part.height);
        let has_repeats =
            sorted.windows(2).any(|rows| ids[rows[0] as usize] == ids[rows[1] as usize]);
        let digests = if has_repeats { digests_beside(&part, columns)? } else { Vec::new() };
        let choose = |rows: &[u32]| match config.sync.repeats {
            Some(Repeats::Last) => Ok(rows[rows.len() - 1]),
            None if rows[1..]
                .iter()
                .any(|&row| digests[row as usize] != digests[rows[0] as usize]) =>
            {
                let names = columns.join("` + `");
                let id = &ids[rows[0] as usize];
                let error = Error::input(format!(
                    "`{names}` is {id:?} in {}, which differ",
                    origins.name(rows)
                ));
                let error =
                    error.mend("mend those rows, or pass --repeats first or --repeats last");
                Err(if origins.0.len() > 1 {
                    error.or_mend("give each input its own --source")
                } else {
                    error
                })
            }
            _ => Ok(rows[0]),
        };
        let kept = sorted.chunk_by(|&a, &b| ids[a as usize] == ids[b as usize]).map(choose);
        let mut kept: Vec<u32> = kept.collect::<Result<_>>()?;
        kept.sort_unstable();
        if kept.len() < part.height {
            let dropped = part.height - kept.len();
            part.notes.warnings.push(format!(
                "{}: rows left out because their id repeats: {dropped}",
                origins.0[0].0
            ));
            part.leaves
                .iter_mut()
                .try_for_each(|leaf| take(&leaf.values, &kept).map(|kept| leaf.values = kept))?;
            part.height = kept.len();
            part.notes.origins.clear();
            let position = |row: usize| kept.partition_point(|&kept| (kept as usize) < row);
            for (_, rows) in &mut part.notes.absences {
                *rows = position(rows.start)..position(rows.end);
            }
        }
        let texts: Texts = kept.iter().map(|&row| Some(&ids[row as usize])).collect();

        self.ids.extend(texts.filled().map(String::from));
        let values = match positions[..] {
            [only] if part.leaves[only].values.dtype().is_integer() => {
                part.leaves[only].values.clone()
            }
            _ => texts.clone().into_series("id".into()),
        };
        let sorted = ids::sorted(&texts, 0..part.height);
        Ok((part, Ids::new(values, columns.to_vec(), sorted)))
    }
}

/// Returns each row's digest, leaving out the id columns.
fn digests_beside(part: &Flat, id_columns: &[String]) -> Result<Vec<u64>> {
    let others =
        part.leaves.iter().filter(|leaf| !id_columns.iter().any(|id| same_column(id, &leaf.name)));
    digests(&Vec::from_iter(others.map(|leaf| (&*leaf.name, &leaf.values))), part.height)
}

/// Rewrites ids such as `1001.0` or `1001,00` as whole numbers. It returns `None` if the column
/// also has ids such as `1.1`, since the decimals may then be meant.
fn without_float_tails(ids: &Texts) -> Option<Texts> {
    let is_other = |id: &str| {
        let has_mark = id.contains('.') || id.contains(',') && !id.contains(char::is_alphabetic);
        has_mark && whole_number(id).is_none()
    };
    if !ids.filled().any(|id| whole_number(id).is_some()) || ids.filled().any(is_other) {
        return None;
    }
    let plain: Texts =
        ids.iter().map(|id| id.map(|id| whole_number(id).unwrap_or_else(|| id.into()))).collect();
    let distinct = |ids: &Texts| ids.filled().collect::<HashSet<_>>().len();
    (distinct(&plain) == distinct(ids)).then_some(plain)
}

/// Returns the names of the id columns, and each row's id. Any id that was rewritten as a whole
/// number is noted in `dressed`.
fn read_ids(
    piece: &Flat,
    named: Option<&Vec<String>>,
    config: &Config,
    dressed: &mut HashMap<String, String>,
) -> Result<(Vec<String>, Vec<String>)> {
    const ASK: &str = "name the column that tells records apart with --id; \
         row numbers would not last from run to run";
    let positions = match named {
        Some(named) => named.iter().map(|name| piece.position(name)).collect::<Result<_>>()?,
        None => vec![piece.position("id").map_err(|error| error.mend(ASK))?],
    };
    let mut columns = Vec::new();
    let mut parts = Vec::new();
    let mut given_parts = Vec::new();
    let mut is_respelt = false;
    for leaf in positions.iter().map(|&position| &piece.leaves[position]) {
        let plain = |id: &str| {
            if config.sync.fold_id_case { id.trim().to_lowercase() } else { id.trim().to_owned() }
        };
        let given: Texts = as_given(&leaf.values)?.iter().map(|id| id.map(plain)).collect();
        let whole = without_float_tails(&given);
        is_respelt |= whole.is_some();
        let part = whole.unwrap_or_else(|| given.clone());
        given_parts.push(given);
        let is_unfit =
            |&row: &u32| part.get(row as usize).is_none_or(|id| id.is_empty() || id.contains('\0'));
        let gaps: Vec<u32> = (0..piece.height as u32).filter(is_unfit).collect();
        if !gaps.is_empty() {
            let error = Error::input(format!(
                "`{}` is empty, or is not text, in {}",
                leaf.name,
                name_rows(&gaps)
            ));
            return Err(error.mend("mend those rows, or name another column with --id"));
        }
        columns.push(leaf.name.clone());
        parts.push(part);
    }
    let joined = |parts: &[Texts]| -> Vec<String> {
        match parts {
            [only] => only.filled().map(String::from).collect(),
            _ => (0..piece.height).map(|row| ids::compose(parts, row)).collect(),
        }
    };
    let ids = joined(&parts);
    if is_respelt {
        let both = joined(&given_parts).into_iter().zip(ids.iter().cloned());
        dressed.extend(both.filter(|(given, plain)| given != plain));
    }
    Ok((columns, ids))
}

/// A source's inputs, each with the row at which it starts, so that an error can name the file of a
/// row.
#[derive(Default)]
struct Origins(Vec<(String, usize)>);

impl Origins {
    fn name(&self, rows: &[u32]) -> String {
        let origin =
            |row: u32| &self.0[self.0.partition_point(|(_, start)| *start <= row as usize) - 1];
        let name = |rows: &[u32]| {
            let (input, start) = origin(rows[0]);
            format!(
                "{} of {input}",
                name_rows(&rows.iter().map(|row| row - *start as u32).collect::<Vec<_>>())
            )
        };
        rows.chunk_by(|&a, &b| origin(a) == origin(b)).map(name).collect::<Vec<_>>().join(" and ")
    }
}
