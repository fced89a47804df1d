//! A card shows one cluster in the report: a few of its records, and the evidence that joined them.

use indexmap::IndexSet;

use super::Wording;
use crate::Result;
use crate::assess::findings::{Detail, Findings, Sheet};
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::base::numbers;
use crate::prepare::field::clean::person;
use crate::present::pages::WaterfallChart;
use crate::resolve::cluster::{DECIDED, KEYED};
use crate::score::model::Edge;

const MOST_RECORDS: usize = 5;
/// Of a longer chain, only the first and the last links are listed.
const MOST_LINKS: usize = 8;
/// A cluster is titled by the commonest name among at most this many of its records.
const MOST_TITLES: usize = 200;

pub(super) struct Card {
    pub title: String,
    pub facts: String,
    pub sheet: Option<Sheet>,
    /// The chart of the evidence for the cluster's weakest join. It is `None` if a decision or an
    /// exact key made that join, and not a score.
    pub waterfall: Option<WaterfallChart>,
    /// A sentence on how two records that do not match each other came to be in this cluster.
    pub cause: Option<String>,
    /// The path between the two records that `cause` speaks of. Each item is a record's place in
    /// the chain, its caption, and the reason why it was joined to the record before it.
    pub chain: Vec<(usize, String, String)>,
}

impl Card {
    /// Makes the card of an entity. `weakest` is its join with the lowest weight, or `None` if all
    /// its records are equal after cleaning.
    pub fn of(
        findings: &Findings,
        entity: EntityId,
        weakest: Option<&Edge>,
        wording: &Wording,
    ) -> Result<Self> {
        let members = &findings.entities.rows[entity];
        let profiles = findings.profiles_in(entity);
        let ends = weakest.map_or([profiles[0]; 2], |join| [join.left, join.right]);
        let spread = profiles.iter().copied().step_by(profiles.len().div_ceil(MOST_RECORDS));
        let shown = IndexSet::<ProfileId>::from_iter(ends.into_iter().chain(spread));
        let shown = Vec::from_iter(shown.into_iter().take(MOST_RECORDS));
        let rows = shown
            .iter()
            .map(|&profile| findings.row_of(profile))
            .chain(members.iter().copied().take(MOST_RECORDS));
        let rows =
            Vec::from_iter(IndexSet::<RecordId>::from_iter(rows).into_iter().take(MOST_RECORDS));

        let link = match weakest {
            Some(join) if join.weight == DECIDED => "joined by decisions".into(),
            Some(join) if join.weight == KEYED => "joined by exact keys".into(),
            Some(join) => format!("weakest link {}", numbers::probability(join.probability())),
            None => "equal after cleaning".into(),
        };
        let is_scored = !findings.config.exact.alone
            && weakest.map_or(!findings.rules.has_key(ends[0]), |join| join.weight < KEYED);
        let waterfall = is_scored.then(|| findings.waterfall_among_rivals(ends[0], ends[1]));
        let id = findings.entities.id(entity);
        let size = numbers::counted(members.len(), "record");
        let mut card = Self {
            title: format!("Cluster {id}"),
            facts: format!("{size}, {link}"),
            sheet: None,
            waterfall: waterfall
                .map(|waterfall| WaterfallChart::of(&wording.waterfall(waterfall, findings))),
            cause: None,
            chain: Vec::new(),
        };
        if !wording.hides {
            let spread = members.iter().copied().step_by(members.len().div_ceil(MOST_TITLES));
            let captions = findings.commonest_captions(&Vec::from_iter(spread))?.into_iter();
            // "Sir Baronet" may be the commonest form of a person's name, but says little.
            let are_people = findings.config.organisation_names().is_none();
            card.title = captions
                .map(|(caption, _)| caption)
                .filter(|caption| !caption.is_empty())
                .min_by_key(|caption| are_people && person::has_title(caption))
                .unwrap_or(card.title);
            card.facts = format!("cluster {id}, {}", card.facts);
            card.sheet = Some(findings.sheet(&rows, Detail::BRIEF)?);
        }
        card.add_chain(findings, &shown, wording).map(|()| card)
    }

    /// Finds the least alike pair of `profiles` that are not joined directly. If that pair would
    /// not have merged by itself, adds the chain of joins that connects it to the card.
    fn add_chain(
        &mut self,
        findings: &Findings,
        profiles: &[ProfileId],
        wording: &Wording,
    ) -> Result<()> {
        let mut memos = findings.scorer.comparers.memos();
        let pairs = profiles
            .iter()
            .flat_map(|&a| profiles.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
        let holds = findings.joins_towards(profiles[0]);
        let is_held = |a, b| holds.get(&a).is_some_and(|join| join.right == b);
        let judged = pairs
            .filter(|&(a, b)| !is_held(a, b) && !is_held(b, a))
            .filter(|&(a, b)| findings.edge(a, b).is_none_or(|edge| edge.weight < KEYED))
            .map(|(a, b)| (findings.scorer.probability(a, b, &mut memos), a, b));
        let least = judged.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((chance, from, to)) =
            least.filter(|&(chance, a, b)| chance < findings.rules.band(a, b).merge)
        else {
            return Ok(());
        };
        let chain = findings.chain(from, to);

        let unlike = match findings.config.exact.alone {
            true => "have no direct link".into(),
            false => format!("have the probability {}", numbers::probability(chance)),
        };
        let left_out = MOST_LINKS / 2 + 1..(chain.len() + 1).saturating_sub(MOST_LINKS / 2);
        let gap = match left_out.len() {
            links if links > 0 && !wording.hides => format!(
                " The list leaves out {} in the middle, and onefold explain gives them all.",
                numbers::counted(links, "link")
            ),
            _ => String::new(),
        };
        self.cause = Some(format!(
            "Two of these {unlike}, and are joined through a chain of {} links.{gap}",
            chain.len()
        ));
        let steps =
            chain.iter().map(|join| (join.right, format!(", {}", findings.reason_for(join))));
        let steps = [(from, String::new())].into_iter().chain(steps).enumerate();
        for (position, (profile, reason)) in
            steps.filter(|(position, _)| !left_out.contains(position) && !wording.hides)
        {
            let row = findings.row_of(profile);
            self.chain.push((
                position + 1,
                format!("{} ({})", findings.caption(row)?, findings.table.record_names(&[row])?[0]),
                reason,
            ));
        }
        Ok(())
    }
}
