//! Takes the entities, and gives the sections on their sizes and on those most worth a look.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::Bar;
use crate::Result;
use crate::cluster::{DECIDED, Entities, KEYED};
use crate::findings::{Detail, Findings, Sheet};
use crate::ids::{EntityId, RecordId};
use crate::model::Edge;
use crate::pages::{WaterfallChart, numbers};

const MOST_CARDS: usize = 8;
const MOST_RECORDS: usize = 5;

pub(super) struct List {
    pub title: &'static str,
    pub note: &'static str,
    pub cards: Vec<Card>,
}

pub(super) struct Card {
    pub title: String,
    pub facts: String,
    pub sheet: Option<Sheet>,
    pub waterfall: WaterfallChart,
}

pub(super) fn sizes(entities: &Entities) -> Vec<Bar> {
    const SMALLEST: [usize; 9] = [1, 2, 3, 4, 6, 11, 31, 101, 1001];
    let mut counts = [0_u64; SMALLEST.len()];
    entities
        .rows
        .iter()
        .for_each(|rows| counts[SMALLEST.partition_point(|&size| size <= rows.len()) - 1] += 1);
    let label = |at: usize| match SMALLEST.get(at + 1).map(|next| next - 1) {
        Some(largest) if largest == SMALLEST[at] => largest.to_string(),
        Some(largest) => format!("{} to {}", SMALLEST[at], numbers::count(largest)),
        None => format!("over {}", numbers::count(SMALLEST[at] - 1)),
    };
    let most = counts.into_iter().max().unwrap_or(0);
    let last = counts.iter().rposition(|&count| count > 0);
    (0..=last.unwrap_or(0)).map(|at| Bar::logarithmic(label(at), counts[at], most)).collect()
}

pub(super) fn lists(findings: &Findings) -> Result<[List; 2]> {
    let entities = &findings.entities.rows;
    let mut weakest: Vec<Option<&Edge>> = vec![None; entities.len()];
    for join in findings.joins {
        let so_far = &mut weakest[findings.entity_of(join.left)];
        *so_far = so_far.filter(|so_far| so_far.weight <= join.weight).or(Some(join));
    }
    let weight = |entity: EntityId| weakest[entity].map_or(DECIDED, |join| join.weight);
    let all = EntityId::all(entities.len());
    let largest = first(
        all.clone()
            .filter(|&at| entities[at].len() > 1)
            .map(|at| (Reverse(entities[at].len()), at)),
    );
    let weakest_first =
        all.filter(|&at| weight(at) < KEYED).map(|at| ((weight(at) * 1e4) as i64, at));
    let cards = |entities: Vec<EntityId>| {
        entities.into_iter().map(|at| Card::of(findings, at, weakest[at])).collect::<Result<_>>()
    };
    let note = "The first two records are the weakest link that joined the cluster, \
         and the waterfall is theirs.";
    Ok([
        List { title: "Least certain clusters", note, cards: cards(first(weakest_first))? },
        List {
            title: "Largest clusters",
            note: "A false merge does the most harm here.",
            cards: cards(largest)?,
        },
    ])
}

/// The entities with the lowest keys, in order.
fn first<K: Ord>(keyed: impl Iterator<Item = (K, EntityId)>) -> Vec<EntityId> {
    let mut keyed: Vec<_> = keyed.collect();
    if keyed.len() > MOST_CARDS {
        keyed.select_nth_unstable(MOST_CARDS);
        keyed.truncate(MOST_CARDS);
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, entity)| entity).collect()
}

impl Card {
    fn of(findings: &Findings, entity: EntityId, weakest: Option<&Edge>) -> Result<Self> {
        let all = &findings.entities.rows[entity];
        let profiles = findings.profiles_in(entity);
        let ends = weakest.map_or([profiles[0]; 2], |join| [join.left, join.right]);
        let spread = profiles.iter().copied().step_by(profiles.len().div_ceil(MOST_RECORDS));
        let different = ends.into_iter().chain(spread).map(|profile| findings.row_of(profile));
        let rows: IndexSet<RecordId> =
            different.chain(all.iter().copied().take(MOST_RECORDS)).collect();
        let rows: Vec<RecordId> = rows.into_iter().take(MOST_RECORDS).collect();

        let sheet = (!findings.config.output.hide_values)
            .then(|| findings.sheet(&rows, Detail::BRIEF))
            .transpose()?;
        let link = match weakest {
            Some(join) if join.weight == DECIDED => "joined by decisions".into(),
            Some(join) if join.weight == KEYED => "joined by exact keys".into(),
            Some(join) => format!("weakest link {}", numbers::probability(join.probability())),
            None => "equal after cleaning".into(),
        };
        let (title, cluster) = match sheet {
            Some(_) => {
                (findings.caption(all[0])?, format!("cluster {}, ", findings.entities.id(entity)))
            }
            None => (format!("Cluster {}", findings.entities.id(entity)), String::new()),
        };
        Ok(Self {
            title,
            facts: format!("{cluster}{}, {link}", numbers::counted(all.len(), "record")),
            sheet,
            waterfall: WaterfallChart::of(&findings.waterfall(ends[0], ends[1])),
        })
    }
}
