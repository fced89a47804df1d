//! Saves the embeddings of a store's texts, and finds the stored texts nearest in meaning to new
//! ones.
//!
//! A text is known by its hash. PostgreSQL searches with the pgvector extension. SQLite has no such
//! search, so there the vectors are compared one by one, or through a saved graph if they are many.

use foldhash::{HashMap, HashSet};

use crate::base::seeded::hash_text;
use crate::config::{Config, Rule};
use crate::io::warehouse::quoted;
use crate::jobs::pipeline::Progress;
use crate::prepare::field::embeddings::{KnownVectors, from_bytes, to_bytes};
use crate::prepare::field::{Profiles, meaning_recipe};
use crate::prepare::semantic::{self, Graph, MOST_EXACT, Query};
use crate::store::db::tables::{SPELT, VECTORS};
use crate::store::db::{Access, Action, Dialect, Value, row};
use crate::store::given::state::State;
use crate::store::transaction::Transaction;
use crate::store::transaction::pages::PageKind;
use crate::{Error, Result};

/// pgvector cannot index vectors with more numbers than this, and searches them one by one.
const WIDEST_INDEXED: usize = 2000;
/// A search of pgvector's index follows at least this many candidates, so that it misses few.
const FEWEST_CANDIDATES: usize = 200;
/// pgvector refuses to follow more candidates than this in one search.
const MOST_CANDIDATES: usize = 1000;
/// Vectors are sent to PostgreSQL as text, this many at a time, to limit the memory used.
const VECTORS_PER_WRITE: usize = 4096;

/// Reads the stored vectors of the texts with the given hashes, or all vectors if `texts` is
/// `None`.
pub(crate) fn read(tx: &mut Transaction, texts: Option<&[u64]>) -> Result<KnownVectors> {
    let mut known = KnownVectors::default();
    let dialect = tx.database.dialect();
    let columns = match dialect {
        Dialect::Sqlite => ["text", "vector"],
        Dialect::Postgres => ["text", "vector::text"],
    };
    let mut note = |row: &[Value]| {
        let spelt = || {
            row[1]
                .text()
                .trim_matches(['[', ']'])
                .split(',')
                .filter_map(|number| number.parse::<i16>().ok())
                .collect()
        };
        let vector = match dialect {
            Dialect::Sqlite => from_bytes(row[1].bytes()),
            Dialect::Postgres => spelt(),
        };
        known.insert(row[0].integer() as u64, vector);
    };
    match texts {
        _ if tx.state.vector_width.is_none() => {}
        Some(texts) => tx.database.find(
            &VECTORS,
            &["text"],
            texts.iter().map(|&text| row![text as i64]),
            &columns,
            note,
        )?,
        None => {
            drop(tx.database.collect(
                &format!("SELECT {} FROM onefold_vectors", columns.join(", ")),
                &mut note,
            )?)
        }
    }
    Ok(known)
}

/// Attaches an embedding to each of the profiles' texts. Embeddings that the store lacks are
/// computed, and are saved unless the transaction is read-only.
pub(crate) fn embed(tx: &mut Transaction, config: &Config, profiles: &mut Profiles) -> Result<()> {
    let Some(recipe) = meaning_recipe(config) else { return Ok(()) };
    let known = read(tx, Some(&Vec::from_iter(profiles[&recipe].values.iter().map(hash_text))))?;
    let stored: HashSet<u64> = known.keys().copied().collect();
    let listener = tx.listener;
    let progress =
        |stage, done| listener.into_iter().for_each(|listener| listener(&Progress { stage, done }));
    tx.embedded +=
        semantic::embed(profiles, config, known, &progress)?.map_or(0, |work| work.embedded);
    if tx.access == Access::Read {
        return Ok(());
    }
    let field = &profiles[&recipe];
    add(
        tx,
        config,
        &Vec::from_iter(
            field.embeddings.keyed(&field.values).filter(|(text, _)| !stored.contains(text)),
        ),
    )
}

/// Replaces all the store's vectors with the vectors of these profiles.
pub(crate) fn replace(tx: &mut Transaction, config: &Config, profiles: &Profiles) -> Result<()> {
    clear(tx)?;
    let Some(field) = meaning_recipe(config).map(|recipe| &profiles[&recipe]) else {
        return Ok(());
    };
    add(tx, config, &Vec::from_iter(field.embeddings.keyed(&field.values)))
}

/// Makes the stored vectors fit the state that an undo has just restored. An undo does not roll
/// vectors back, so they still belong to the `later` state. They are kept if both states embed
/// texts alike, and deleted otherwise.
pub(crate) fn go_back_from(tx: &mut Transaction, later: &State) -> Result<()> {
    tx.state.vector_width = later.vector_width;
    let config = tx.trained()?.config();
    if later.trained.as_ref().is_some_and(|later| embed_alike(later.config(), config)) {
        Ok(())
    } else {
        clear(tx)
    }
}

fn clear(tx: &mut Transaction) -> Result<()> {
    if tx.state.vector_width.take().is_some() {
        tx.database.execute("DROP TABLE onefold_vectors")?;
        tx.truncate_pages(PageKind::Graph, 0)?;
    }
    Ok(())
}

/// Whether two configs give a text the same vector.
pub(super) fn embed_alike(a: &Config, b: &Config) -> bool {
    let [a, b] = [a, b].map(|config| {
        config
            .semantic
            .as_ref()
            .map(|options| [&options.model, &options.revision, &options.endpoint, &options.vectors])
    });
    a == b
}

/// Saves new vectors, each under the hash of its text, and makes them searchable if blocking needs
/// that.
fn add(tx: &mut Transaction, config: &Config, vectors: &[(u64, &[i16])]) -> Result<()> {
    let Some(width) = vectors.first().map(|(_, vector)| vector.len()) else { return Ok(()) };
    let known = tx.state.vector_width.replace(width);
    if let Some(known) = known.filter(|&known| known != width) {
        let error = Error::input(format!(
            "the new vectors have {width} numbers, and the store's have {known}"
        ));
        return Err(error.at(&tx.store.address).mend("make them all with one model"));
    }
    let is_searched = config.blocking.iter().any(|rule| matches!(rule, Rule::Semantic(_)));
    match tx.database.dialect() {
        Dialect::Sqlite => add_to_file(tx, vectors, known.is_none(), is_searched),
        Dialect::Postgres => {
            add_to_server(tx, vectors, known.is_none(), is_searched && width <= WIDEST_INDEXED)
        }
    }
}

fn add_to_file(
    tx: &mut Transaction,
    vectors: &[(u64, &[i16])],
    are_first: bool,
    is_searched: bool,
) -> Result<()> {
    if are_first {
        tx.database
            .execute("CREATE TABLE onefold_vectors (text integer PRIMARY KEY, vector blob)")?;
    }
    let mut encoded: Vec<(i64, Vec<u8>)> =
        vectors.iter().map(|&(text, vector)| (text as i64, to_bytes(vector))).collect();
    encoded.sort_unstable();
    tx.database.write(
        &VECTORS,
        Action::Insert,
        encoded.iter().map(|(text, bytes)| row![*text, &**bytes]),
    )?;
    if !is_searched
        || tx.database.integer("SELECT count(*) FROM onefold_vectors")? as usize <= MOST_EXACT
    {
        return Ok(());
    }
    let saved = tx.read_whole(PageKind::Graph)?;
    let mut graph = Graph::new(vectors[0].1.len(), &saved)?;
    match saved.is_empty() {
        true => graph.add(&keyed(&read(tx, None)?)),
        false => graph.add(vectors),
    }?;
    tx.write_whole(PageKind::Graph, &graph.to_bytes()?)
}

fn add_to_server(
    tx: &mut Transaction,
    vectors: &[(u64, &[i16])],
    are_first: bool,
    is_indexed: bool,
) -> Result<()> {
    let schema = pgvector(tx)?;
    let width = vectors[0].1.len();
    if are_first {
        tx.database.execute(&format!(
            "CREATE TABLE onefold_vectors (text bigint PRIMARY KEY, vector {schema}.vector({width}))"
        ))?;
    }
    stage_as_text(tx, vectors)?;
    tx.database.execute(&format!(
        "INSERT INTO onefold_vectors SELECT text, vector::{schema}.vector FROM {}",
        SPELT.name
    ))?;
    if are_first && is_indexed {
        tx.database.execute(&format!(
            "CREATE INDEX ON onefold_vectors USING hnsw (vector {schema}.vector_cosine_ops);
            ANALYZE onefold_vectors"
        ))?;
    }
    Ok(())
}

/// Returns, for each `wanted` text and its vector, the hashes of the nearest other texts in the
/// store.
pub(crate) fn nearest(
    tx: &mut Transaction,
    wanted: &[(u64, &[i16])],
    query: Query,
) -> Result<Vec<Vec<u64>>> {
    let Some(width) = wanted.first().map(|(_, vector)| vector.len()) else { return Ok(Vec::new()) };
    match tx.database.dialect() {
        Dialect::Sqlite => nearest_in_file(tx, wanted, width, query),
        Dialect::Postgres => nearest_on_server(tx, wanted, query),
    }
}

fn nearest_in_file(
    tx: &mut Transaction,
    wanted: &[(u64, &[i16])],
    width: usize,
    query: Query,
) -> Result<Vec<Vec<u64>>> {
    let saved = tx.read_whole(PageKind::Graph)?;
    if saved.is_empty() {
        return Ok(semantic::exact(wanted, &keyed(&read(tx, None)?), query));
    }
    Graph::new(width, &saved)?.nearest(wanted, query)
}

fn nearest_on_server(
    tx: &mut Transaction,
    wanted: &[(u64, &[i16])],
    Query { count, least }: Query,
) -> Result<Vec<Vec<u64>>> {
    let schema = pgvector(tx)?;
    stage_as_text(tx, wanted)?;
    tx.database.execute(&format!(
        "SET LOCAL hnsw.ef_search = {}",
        (2 * count).clamp(FEWEST_CANDIDATES, MOST_CANDIDATES)
    ))?;
    let sql = format!(
        "SELECT wanted.text, near.text FROM (SELECT text, vector::{schema}.vector FROM {} OFFSET 0) wanted,
        LATERAL (
            SELECT v.text, v.vector OPERATOR({schema}.<=>) wanted.vector AS distance
            FROM onefold_vectors v ORDER BY distance LIMIT {count} + 1
        ) near WHERE near.text <> wanted.text AND distance <= 1 - {least}",
        SPELT.name
    );
    let mut found = HashMap::<u64, Vec<u64>>::default();
    tx.database.collect(&sql, |row| {
        found.entry(row[0].integer() as u64).or_default().push(row[1].integer() as u64)
    })?;
    Ok(wanted.iter().map(|(text, _)| found.get(text).cloned().unwrap_or_default()).collect())
}

fn keyed(vectors: &KnownVectors) -> Vec<(u64, &[i16])> {
    vectors.iter().map(|(&text, vector)| (text, &vector[..])).collect()
}

/// Writes vectors into a scratch table as text such as `[1, -2]`, which SQL can cast to pgvector's
/// type.
fn stage_as_text(tx: &mut Transaction, vectors: &[(u64, &[i16])]) -> Result<()> {
    tx.database.execute(&format!(
        "DROP TABLE IF EXISTS {0}; CREATE TABLE {0} (text bigint, vector text)",
        SPELT.name
    ))?;
    for vectors in vectors.chunks(VECTORS_PER_WRITE) {
        let spelt: Vec<String> = vectors.iter().map(|(_, vector)| format!("{vector:?}")).collect();
        let rows =
            vectors.iter().zip(&spelt).map(|(&(text, _), spelt)| row![text as i64, &**spelt]);
        tx.database.write(&SPELT, Action::Insert, rows)?;
    }
    Ok(())
}

/// Returns the quoted name of the schema that holds the pgvector extension. If the database does
/// not have the extension yet, this creates it.
fn pgvector(tx: &mut Transaction) -> Result<String> {
    const FIND_SCHEMA: &str = "SELECT nspname FROM pg_extension
        JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'vector'";
    if let Some(schema) = tx.database.collect(FIND_SCHEMA, |row| quoted(row[0].text()))?.pop() {
        return Ok(schema);
    }
    let added = tx.database.execute("CREATE EXTENSION vector WITH SCHEMA public");
    added.map(|()| "public".into()).map_err(|error| {
        error.mend(
            "install pgvector on the server, and have a superuser run CREATE EXTENSION vector",
        )
    })
}
