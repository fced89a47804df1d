//! Finds streets, postcodes, towns and phone numbers that can be recognised only by how they go
//! with other columns.
//!
//! Five digits may be a postcode, a price or a customer's number. They are a postcode if an
//! organisation keeps them from row to row and shares them with its neighbours. A column whose
//! value follows from the postcode is then the town. None of this needs a header, or a list of
//! places.

use super::Guess;
use super::guess::Basis;
use super::sample::{Agreement, Codes, Namesakes, RowPairs, count_distinct};
use crate::Result;
use crate::base::seeded::hash_text;
use crate::config::Kind;
use crate::io::table::Table;

pub(super) struct Relations<'a> {
    pub guesses: &'a mut [Guess],
    pub subject: usize,
    pub table: &'a Table,
    pub namesakes: &'a Namesakes,
}

impl Relations<'_> {
    pub fn settle(mut self) -> Result<()> {
        let names = self.guesses[self.subject].sample.codes(Kind::OrganisationName);
        self.doubt_postcodes(&names);
        self.find_street()?;
        self.find_postcode(&names)?;
        self.find_town(&names)?;
        self.find_phone(&names)
    }

    fn first(&self, kind: Kind) -> Option<&Guess> {
        self.guesses.iter().find(|guess| guess.is(kind) && guess.ignored.is_none())
    }

    /// Returns the unexplained columns that pass `fits` and could be of `kind`, or none if a column
    /// of that kind is known already. A column is left out if rows with the same name mostly
    /// disagree in it.
    fn candidates(&self, kind: Kind, fits: impl Fn(&Guess) -> bool) -> Result<Vec<&Guess>> {
        let is_open = |guess: &&Guess| {
            let is_vague =
                matches!(guess.kind, Kind::Text | Kind::Identifier) && guess.check_digits.is_none();
            is_vague
                && guess.is_unlabelled()
                && guess.ignored.is_none()
                && guess.position != self.subject
        };
        let mut found = Vec::new();
        for guess in self
            .guesses
            .iter()
            .filter(is_open)
            .filter(|guess| self.first(kind).is_none() && fits(guess))
        {
            if !self.namesakes.agreement(self.table, &guess.name, kind)?.is_below(5, 0.3) {
                found.push(guess);
            }
        }
        Ok(found)
    }

    fn relate(&mut self, position: Option<usize>, kind: Kind, how: &'static str) {
        position.into_iter().for_each(|position| self.guesses[position].relate(kind, how));
    }

    /// Demotes a column that only its header made a postcode, if different organisations with the
    /// same value in it lie in different towns.
    fn doubt_postcodes(&mut self, names: &Codes) {
        let Some((postcode, town)) = self.first(Kind::Postcode).zip(self.first(Kind::Town)) else {
            return;
        };
        let neighbours = RowPairs::sharing(postcode.codes()).differing_in(names);
        let is_refuted = postcode.basis == Basis::Header
            && postcode.looks.number > 0.9
            && neighbours.agreement(town.codes()).is_below(3, 0.1);
        self.relate(
            is_refuted.then_some(postcode.position),
            Kind::Number,
            "its equal values lie in different towns",
        );
    }

    fn find_street(&mut self) -> Result<()> {
        let fits = |guess: &Guess| {
            guess.looks.numbered > 0.5 && guess.looks.variety > 0.02 && guess.looks.street > 0.1
        };
        let street = self.candidates(Kind::Street, fits)?.first().map(|guess| guess.position);
        self.relate(street, Kind::Street, "it has words and numbers, and namesakes share it");
        Ok(())
    }

    fn find_postcode(&mut self, names: &Codes) -> Result<()> {
        let is_year = |value: &str| value.len() == 4 && ("1800".."2100").contains(&value);
        let fits =
            |guess: &Guess| guess.looks.postcode > 0.7 && !guess.sample.values().all(is_year);
        let is_local = |guess: &&Guess| {
            let neighbours = RowPairs::sharing(guess.codes()).differing_in(names);
            let is_town = |other: &Guess| other.is(Kind::Town) || may_be_town(other);
            let street = self.first(Kind::Street);
            let is_by_street = street.is_some_and(|street| {
                (1..=4).contains(&(guess.position.wrapping_sub(street.position)))
            });
            let is_shared = RowPairs::sharing(guess.codes()).agreement(names).share < 0.8;
            // Where no two firms share a code, the only evidence is that it has five digits, that
            // each firm keeps it, and that the next column is a town.
            let is_town_beside = |other: &Guess| {
                other.position.abs_diff(guess.position) == 1
                    && other.position != self.subject
                    && is_town(other)
            };
            let has_five_digits = guess.sample.values().all(|value| value.len() == 5);
            let is_kept = RowPairs::sharing(names).agreement(guess.codes()).reaches(3, 0.8);
            is_by_street && is_shared
                || has_five_digits && is_kept && self.guesses.iter().any(is_town_beside)
                || self
                    .guesses
                    .iter()
                    .filter(|other| is_town(other))
                    .any(|town| determines(&neighbours, town))
        };
        let found = self
            .candidates(Kind::Postcode, fits)?
            .into_iter()
            .filter(is_local)
            .max_by_key(|guess| guess.looks.distinct);
        self.relate(
            found.map(|guess| guess.position),
            Kind::Postcode,
            "it has that shape, and neighbours share it",
        );
        Ok(())
    }

    /// Marks a column as the town if its value follows from the postcode. Of several such columns
    /// it takes the one with the most values, which is the smallest area. With too few shared
    /// postcodes to tell, it goes by the column's place beside the street or postcode.
    fn find_town(&mut self, names: &Codes) -> Result<()> {
        let postcode = self.first(Kind::Postcode);
        let neighbours =
            postcode.map(|postcode| RowPairs::sharing(postcode.codes()).differing_in(names));
        let is_town = |guess: &&Guess| {
            let is_after_street = self
                .first(Kind::Street)
                .is_some_and(|street| street.position + 1 == guess.position);
            match &neighbours {
                Some(pairs) if pairs.agreement(guess.codes()).pairs >= 10 => {
                    determines(pairs, guess)
                }
                _ => {
                    is_after_street
                        || postcode
                            .is_some_and(|postcode| postcode.position.abs_diff(guess.position) == 1)
                }
            }
        };
        let found = self
            .candidates(Kind::Town, may_be_town)?
            .into_iter()
            .filter(is_town)
            .max_by_key(|guess| guess.looks.distinct);
        self.relate(
            found.map(|guess| guess.position),
            Kind::Town,
            "it goes with the rest of the address",
        );
        Ok(())
    }

    /// Marks a column of bare digits as phone numbers, if the numbers of organisations in one area
    /// begin alike.
    fn find_phone(&mut self, names: &Codes) -> Result<()> {
        let Some(area) = self.first(Kind::Postcode).or(self.first(Kind::Town)) else {
            return Ok(());
        };
        let is_dialled = |guess: &&Guess| {
            let start = |value: &Option<String>| {
                let digits = value
                    .as_ref()?
                    .chars()
                    .filter(char::is_ascii_digit)
                    .skip_while(|&digit| digit == '0');
                Some(hash_text(&String::from_iter(digits.take(3))))
            };
            let starts: Codes = guess.sample.rows.iter().map(start).collect();
            let neighbours =
                RowPairs::sharing(area.codes()).differing_in(names).differing_in(guess.codes());
            let by_chance = RowPairs::unrelated(starts.len()).agreement(&starts).share;

            neighbours.agreement(&starts).reaches(20, 0.03 + 1.5 * by_chance)
        };
        let found = self
            .candidates(Kind::Phone, |guess| guess.looks.phone > 0.7 && guess.looks.length >= 7.0)?
            .into_iter()
            .find(is_dialled);
        self.relate(
            found.map(|guess| guess.position),
            Kind::Phone,
            "neighbours' numbers begin alike",
        );
        Ok(())
    }
}

fn may_be_town(guess: &Guess) -> bool {
    let looks = &guess.looks;
    guess.is(Kind::Text)
        && looks.has_digit < 0.2
        && looks.words < 3.0
        && looks.length > 3.5
        && count_distinct(guess.codes().iter().copied()) >= 5
}

/// Returns whether `pairs` of rows agree in a column far more often than unrelated rows do.
fn determines(pairs: &RowPairs, guess: &Guess) -> bool {
    let Agreement { share: by_chance, .. } =
        RowPairs::unrelated(guess.codes().len()).agreement(guess.codes());
    pairs.agreement(guess.codes()).reaches(10, 0.4 + 0.6 * by_chance)
}
