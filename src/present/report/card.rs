//! Takes a cluster, and gives a few of its records with what joined them.

use indexmap::IndexSet;

use super::Wording;
use crate::Result;
use crate::assess::findings::{Detail, Findings, Sheet, reason_for};
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::base::numbers;
use crate::present::pages::WaterfallChart;
use crate::resolve::cluster::{DECIDED, KEYED};
use crate::score::model::Edge;

const MOST_RECORDS: usize = 5;
const MOST_LINKS: usize = 8;

pub(super) struct Card {
    pub title: String,
    pub facts: String,
    pub sheet: Option<Sheet>,
    /// That of the weakest link, unless no score made it.
    pub waterfall: Option<WaterfallChart>,
    /// Why records that do not match are in it.
    pub cause: Option<String>,
    /// The records from one of those to the other, each with what joined it to the last.
    pub chain: Vec<(String, String)>,
}

impl Card {
    pub fn of(
        findings: &Findings,
        entity: EntityId,
        weakest: Option<&Edge>,
        wording: &Wording,
    ) -> Result<Self> {
        let all = &findings.entities.rows[entity];
        let profiles = findings.profiles_in(entity);
        let ends = weakest.map_or([profiles[0]; 2], |join| [join.left, join.right]);
        let spread = profiles.iter().copied().step_by(profiles.len().div_ceil(MOST_RECORDS));
        let shown = IndexSet::<ProfileId>::from_iter(ends.into_iter().chain(spread));
        let shown = Vec::from_iter(shown.into_iter().take(MOST_RECORDS));
        let rows = shown
            .iter()
            .map(|&profile| findings.row_of(profile))
            .chain(all.iter().copied().take(MOST_RECORDS));
        let rows =
            Vec::from_iter(IndexSet::<RecordId>::from_iter(rows).into_iter().take(MOST_RECORDS));

        let link = match weakest {
            Some(join) if join.weight == DECIDED => "joined by decisions".into(),
            Some(join) if join.weight == KEYED => "joined by exact keys".into(),
            Some(join) => format!("weakest link {}", numbers::probability(join.probability())),
            None => "equal after cleaning".into(),
        };
        let is_scored =
            weakest.map_or(!findings.rules.has_key(ends[0]), |join| join.weight < KEYED);
        let waterfall = is_scored.then(|| findings.waterfall_among_rivals(ends[0], ends[1]));
        let id = findings.entities.id(entity);
        let size = numbers::counted(all.len(), "record");
        let mut card = Self {
            title: format!("Cluster {id}"),
            facts: format!("{size}, {link}"),
            sheet: None,
            waterfall: waterfall.map(|own| WaterfallChart::of(&wording.waterfall(own, findings))),
            cause: None,
            chain: Vec::new(),
        };
        if !wording.hides {
            card.title = findings.caption(all[0])?;
            card.facts = format!("cluster {id}, {}", card.facts);
            card.sheet = Some(findings.sheet(&rows, Detail::BRIEF)?);
        }
        card.add_chain(findings, &shown, wording).map(|()| card)
    }

    /// Of the two least alike among some profiles that are not joined directly, if they would not
    /// have merged on their own.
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
            .map(|(a, b)| (findings.scorer.probability(a, b, &mut memos), a, b));
        let least = judged.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((chance, from, to)) =
            least.filter(|&(chance, a, b)| chance < findings.rules.band(a, b).merge)
        else {
            return Ok(());
        };
        let chain = findings.chain(from, to);

        let chance = numbers::probability(chance);
        self.cause = Some(format!(
            "Two of these have the probability {chance}, and are joined through a chain of {} links.",
            chain.len()
        ));
        let steps = chain.iter().map(|join| (join.right, format!(", {}", reason_for(join))));
        for (profile, reason) in [(from, String::new())]
            .into_iter()
            .chain(steps)
            .take(MOST_LINKS + 1)
            .filter(|_| !wording.hides)
        {
            let row = findings.row_of(profile);
            self.chain.push((
                format!("{} ({})", findings.caption(row)?, findings.table.record_names(&[row])?[0]),
                reason,
            ));
        }
        Ok(())
    }
}
