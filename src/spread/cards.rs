//! Profiles as they travel, and as they are laid out again to be compared.

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::mail::{Letter, Outbox};
use super::plan::Figure;
use super::{Task, binaries, integers};
use crate::Result;
use crate::field::{Census, Counted, Field, Profiles, Tally};
use crate::model::say;
use crate::packed::Lists;

/// A profile, with all that scoring needs to know of the rest of the input.
#[derive(Serialize, Deserialize)]
pub(super) struct Card<'a> {
    pub profile: u32,
    pub has_copies: bool,
    /// In training.
    pub say: u8,
    values: &'a [u8],
    /// For each tally, the count of each key of each value.
    counts: Vec<u32>,
}

impl Letter for Card<'_> {
    const TOPIC: &'static str = "card";
}

/// Some profiles in order. Among them, each goes by its position: its seat.
pub(super) struct Hand<'a> {
    pub cards: Vec<Card<'a>>,
}

impl Hand<'_> {
    /// For a profile that is in the hand.
    pub fn seat(&self, profile: u32) -> u32 {
        self.cards.partition_point(|card| card.profile < profile) as u32
    }

    pub fn profile(&self, seat: u32) -> u32 {
        self.cards[seat as usize].profile
    }
}

impl<'a> Task<'a> {
    /// Makes cards of the bucket's profiles, which come as rows, and sends out what is to be counted.
    pub(super) fn deal(&self, out: &mut Outbox) -> Result<()> {
        let rows = integers(self.rows, "profile")?.into_iter().zip(integers(self.rows, "copies")?);
        let card = |((profile, copies), values)| Card {
            profile: profile as u32,
            has_copies: copies > 1,
            say: 0,
            values,
            counts: Vec::new(),
        };
        let mut cards: Vec<Card> = rows.zip(binaries(self.rows, "values")?).map(card).collect();
        cards.sort_unstable_by_key(|card| card.profile);

        let profiles = self.uncounted(&cards, None);
        cards.iter().try_for_each(|card| out.send(self.bucket, card))?;
        self.mention_namesakes(&profiles, out)?;
        self.send_mentions(&cards, &profiles, out)?;
        self.send_values(&cards, &profiles, out)
    }

    /// The field of names, if profiles are organisations.
    pub(super) fn names<'p>(&self, profiles: &'p Profiles) -> Option<&'p Field> {
        self.plan.config.organisation_columns().map(|_| profiles.field(0))
    }

    pub(super) fn hand(&self) -> Result<Hand<'a>> {
        let mut cards: Vec<Card> = self.inbox.read()?;
        cards.sort_unstable_by_key(|card| card.profile);
        Ok(Hand { cards })
    }

    /// The cards in the mail with their counts filled in, and their profiles.
    pub(super) fn counted_cards(&self, counts: &Counts) -> Result<(Vec<Card<'a>>, Profiles)> {
        let mut cards = self.hand()?.cards;
        let profiles = self.uncounted(&cards, None);
        for &(field, counted) in &self.survey.tallies {
            let keys = keys_by_value(profiles.field(field), counted);
            let by_value = keys.map(|&key| counts.get(field, counted, key));
            for (card, seat) in cards.iter_mut().zip(0..) {
                card.counts
                    .extend(profiles.field(field).codes(seat).iter().flat_map(|&code| &by_value[code]));
            }
        }
        for (card, namesakes) in cards.iter_mut().zip(self.namesakes(&profiles, counts)) {
            card.say = say(namesakes);
        }
        let profiles = self.counted(profiles, &cards);
        Ok((cards, profiles))
    }

    /// Profiles that are judged by the whole input's counts. `records` are their rows, if those are here.
    pub(super) fn lay_out(&self, hand: &Hand, records: Option<Lists<u32>>) -> Profiles {
        self.counted(self.uncounted(&hand.cards, records), &hand.cards)
    }

    fn uncounted(&self, cards: &[Card], records: Option<Lists<u32>>) -> Profiles {
        let records = records.unwrap_or_else(|| (0..cards.len() as u32).map(|seat| [seat]).collect());
        Profiles::read(
            self.survey.recipes.clone(),
            &Vec::from_iter(cards.iter().map(|card| card.values)),
            records,
        )
    }

    fn counted(&self, profiles: Profiles, cards: &[Card]) -> Profiles {
        let mut unread = Vec::from_iter(cards.iter().map(|card| card.counts.iter()));
        let tally = |&(position, counted): &(usize, Counted)| {
            let field = profiles.field(position);
            let keys = keys_by_value(field, counted);
            let mut counts = vec![1; keys.items().len()];
            for (unread, seat) in unread.iter_mut().zip(0..) {
                let places = field.codes(seat).iter().flat_map(|&code| keys.span(code));
                places.zip(unread).for_each(|(place, &count)| counts[place] = count);
            }
            let total = match counted {
                Counted::Holders(comparison) => Figure::Holders(comparison),
                _ => Figure::Total(position, counted),
            };
            (position, counted, Tally::new(&counts, self.plan.sum(total), |at| keys.items()[at as usize]))
        };
        let census = Census::given(self.survey.tallies.iter().map(tally));
        profiles.counted_by(Some(&census))
    }
}

pub(super) fn keys_by_value(field: &Field, counted: Counted) -> Lists<u64> {
    field.values.iter().map(|value| counted.keys(value)).collect()
}
