//! The `place` preset, which gives street, postcode and town one level between them. They agree and
//! disagree together, so three separate comparisons would count the same evidence three times.

use super::street::{self, StreetLevel};
use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::base::seeded::mix;
use crate::config::{Config, EntityLevel, Kind};
use crate::prepare::field::clean::fold::without_digraphs;
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::prior::ByClass;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order, Prior};

levels! {
    pub(super) enum PlaceLevel {
        /// The address is the same, and few other names have it.
        OwnAddress = "own_address": "the same address, which few names have",
        /// The address is the same, and several other names have it.
        SharedAddress = "shared_address": "the same address, which several names have",
        /// The address is the same, and many names have it, as they do a registered office.
        CrowdedAddress = "crowded_address": "the same address, which many names have",
        /// The street or the postcode is the same, but the address differs.
        Nearby = "nearby": "the same street or postcode, at another address",
        Town = "town": "the same town, at another address",
        Other = "other": "different addresses",
        /// The postcode is the same, and few names have it. This level and those below it are for
        /// pairs in which a street is missing.
        RarePostcode = "rare_postcode": "the same rare postcode, and a street is missing",
        CommonPostcode = "common_postcode": "the same common postcode, and a street is missing",
        TownAlone = "town_alone": "the same town, and a street is missing",
        OtherArea = "other_area": "different postcodes or towns, and a street is missing",
    }
}

/// Returns the share of each class of pair that is assumed to be on a level. The shares of the
/// levels for pairs with two streets sum to 1, and so do those of the other levels.
#[rustfmt::skip]
fn assumed(level: PlaceLevel) -> ByClass {
    match level {
        PlaceLevel::OwnAddress     => [0.63, 0.52, 0.0003, 0.25],
        PlaceLevel::SharedAddress  => [0.04, 0.08, 0.0003, 0.20],
        PlaceLevel::CrowdedAddress => [0.02, 0.04, 0.0003, 0.20],
        PlaceLevel::Nearby         => [0.04, 0.06, 0.01,   0.30],
        PlaceLevel::Town           => [0.07, 0.07, 0.04,   0.03],
        PlaceLevel::Other          => [0.20, 0.23, 0.949,  0.02],

        PlaceLevel::RarePostcode   => [0.25, 0.25, 0.002,  0.20],
        PlaceLevel::CommonPostcode => [0.45, 0.42, 0.02,   0.75],
        PlaceLevel::TownAlone      => [0.10, 0.10, 0.04,   0.03],
        PlaceLevel::OtherArea      => [0.20, 0.23, 0.938,  0.02],
    }
}

pub(super) struct Place;

impl Definition for Place {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let in_names = |cleaner| stated.read(Kind::OrganisationName, cleaner);
        let streets =
            [stated.address_lines(Cleaner::Of(Kind::Street)), in_names(Cleaner::StreetInName)];
        let postcodes = [
            stated.of_kind(Kind::Postcode),
            stated.address_lines(Cleaner::PostcodeInAddress),
            in_names(Cleaner::PostcodeInName),
        ];
        vec![streets.concat(), postcodes.concat(), stated.of_kind(Kind::Town)]
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        config: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        let are_sites = knows_renamed_sites(config);
        Box::new(Places { are_sites, ..Places::new([fields[0], fields[1], fields[2]], owners) })
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        let mut prior = stated
            .learned_prior(chance)
            .unwrap_or_else(|| Prior::by_level(assumed, [0.2, 0.3, 0.3, 0.1]));
        if stated.config.level() == EntityLevel::Site {
            // When an entity is a site, matches are pinned to be almost never at different
            // addresses. EM could not learn that, because a chain's branches look just like one
            // firm's offices.
            const M_ELSEWHERE: f64 = 0.002;
            let elsewhere = [PlaceLevel::Town, PlaceLevel::Other, PlaceLevel::OtherArea];
            prior.pinned_m = elsewhere.map(|level| (level.position().into(), M_ELSEWHERE)).into();
        }
        // Two unlike names at one exact address are one renamed site, or two tenants. A file with
        // many tenants also has addresses with several names, so those show which it is.
        prior.first_follows_second = knows_renamed_sites(stated.config);
        // How often both records have a street depends on the file and not on the class of pair. So
        // each class's shares are scaled to the file's share of such pairs.
        let first_without = usize::from(PlaceLevel::RarePostcode.position());
        let with_streets = chance[..first_without].iter().sum::<f64>().clamp(0.05, 0.95);
        for (level, share) in
            prior.shares.iter_mut().flat_map(|shares| shares.iter_mut().enumerate())
        {
            *share *= if level < first_without { with_streets } else { 1.0 - with_streets };
        }
        prior
    }

    fn order(&self, _: &[String]) -> Order {
        use PlaceLevel::*;
        Order::of(&[
            &[OwnAddress, SharedAddress, CrowdedAddress, Other],
            &[OwnAddress, Nearby, Town, Other],
            &[OwnAddress, RarePostcode, CommonPostcode, TownAlone, OtherArea],
        ])
        .with_cases(&[
            &[OwnAddress, SharedAddress, CrowdedAddress, Nearby, Town, Other],
            &[RarePostcode, CommonPostcode, TownAlone, OtherArea],
        ])
        // Sister companies share such an address more often than matches do. Lifting it would merge
        // them.
        .with_ceilings(&[SharedAddress, CrowdedAddress])
    }
}

/// Returns whether an exact address may join two unlike names, as those of one site under two
/// owners.
fn knows_renamed_sites(config: &Config) -> bool {
    config.level() == EntityLevel::Site
        && config.name_model().is_some_and(|model| model.reads_words())
}

/// An address that at most this many names have is taken to belong to them.
const FEW_OWNERS: u8 = 3;
/// An address or a postcode that at least this many names have is crowded.
const MANY_OWNERS: u8 = 10;

pub(super) struct Places<'a> {
    streets: &'a Field,
    postcodes: &'a Field,
    towns: &'a Field,
    /// For each street address, how many different names have it.
    street_owners: Vec<u8>,
    /// For each postcode, how many different names have it.
    postcode_owners: Vec<u8>,
    /// For each town, a hash that is equal for its spellings, such as "Køge" and "Koege".
    town_spellings: Vec<u64>,
    /// Whether only an exact address is `OwnAddress`, as [`knows_renamed_sites`] needs.
    are_sites: bool,
}

impl<'a> Places<'a> {
    pub fn new([streets, postcodes, towns]: [&'a Field; 3], owners: &Owners) -> Self {
        // The streets' words are built here, once. Otherwise every comparing thread would wait
        // while the first one built them.
        let (_, [street_owners, postcode_owners]) = rayon::join(
            || streets.words(),
            || [streets, postcodes].map(|field| owners.few_per_value(field)),
        );
        let spelling =
            |town| without_digraphs(town).fold(0, |hash, byte| mix(hash) ^ u64::from(byte));
        let town_spellings = towns.values.iter().map(spelling).collect();
        Self {
            streets,
            postcodes,
            towns,
            street_owners,
            postcode_owners,
            town_spellings,
            are_sites: false,
        }
    }

    fn place_level(
        &self,
        left: ProfileId,
        right: ProfileId,
        memo: &mut Memo,
    ) -> Option<PlaceLevel> {
        let postcode = self.postcodes.agree(left, right);
        let spelling = |profile| self.towns.first(profile).map(|town| self.town_spellings[town]);
        let town =
            self.towns.agree(left, right).map(|agree| agree || spelling(left) == spelling(right));
        let elsewhere = postcode != Some(true) && town != Some(true) && postcode.or(town).is_some();
        // If the postcode or the town differs and neither agrees, only exactly the same street
        // counts. If both differ, even that does not count: many towns have a 100 Hospital Road.
        let is_another_town = (postcode, town) == (Some(false), Some(false));
        if elsewhere
            && self.streets.agree(left, right).is_some_and(|agree| !agree || is_another_town)
        {
            return Some(PlaceLevel::Other);
        }
        let judge = if self.are_sites { street::judge_sites } else { street::judge };
        let judge = |a, b| judge(self.streets, a, b).position();
        let street = memo
            .closest(self.streets, left, right, judge)
            .map(|at| StreetLevel::ALL[usize::from(at)]);
        let postcode_owners = || self.postcodes.rarest_shared(left, right, &self.postcode_owners);
        let street_owners = |profile| {
            self.streets.values_of(profile).iter().map(|&street| self.street_owners[street]).min()
        };

        Some(match (street, postcode) {
            (Some(StreetLevel::Equal | StreetLevel::Same), _) => {
                let owners = street_owners(left).max(street_owners(right))?;
                let is_exact = !self.are_sites || street == Some(StreetLevel::Equal);
                // "1 High Street" is counted across all towns, so a shared postcode may give the
                // truer and lower count of names at this address.
                match owners.min(postcode_owners().unwrap_or(owners)) {
                    owners if elsewhere && owners >= FEW_OWNERS => PlaceLevel::Other,
                    ..=FEW_OWNERS if is_exact => PlaceLevel::OwnAddress,
                    MANY_OWNERS.. => PlaceLevel::CrowdedAddress,
                    _ => PlaceLevel::SharedAddress,
                }
            }
            (None, Some(true)) if postcode_owners()? < MANY_OWNERS => PlaceLevel::RarePostcode,
            (None, Some(true)) => PlaceLevel::CommonPostcode,
            (Some(_), Some(true)) => PlaceLevel::Nearby,
            (Some(StreetLevel::OtherNumber), _) if !elsewhere => PlaceLevel::Nearby,
            (None, _) if town == Some(true) => PlaceLevel::TownAlone,
            _ if town == Some(true) => PlaceLevel::Town,
            (None, _) => postcode.or(town).map(|_| PlaceLevel::OtherArea)?,
            (Some(_), _) => PlaceLevel::Other,
        })
    }
}

impl Comparer for Places<'_> {
    fn levels(&self) -> Vec<LevelName> {
        PlaceLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        self.place_level(left, right, memo).map(Level::position)
    }

    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        [self.streets, self.postcodes, self.towns]
            .iter()
            .for_each(|field| field.prefetch(profiles));
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.streets.prefetch_from(&self.street_owners, profiles);
        self.postcodes.prefetch_from(&self.postcode_owners, profiles);
    }

    fn field(&self) -> &Field {
        self.streets
    }
}

#[cfg(test)]
mod tests {
    use super::PlaceLevel::*;
    use super::*;

    /// Returns the level of two addresses, when `others` more parties also have the first.
    fn level(a: [&str; 3], b: [&str; 3], others: usize) -> Option<PlaceLevel> {
        let rows: Vec<[&str; 3]> =
            [b].into_iter().chain(std::iter::repeat_n(a, 1 + others)).collect();
        let field = |(part, kind): (usize, Kind)| {
            Field::sample(Cleaner::Of(kind), &rows.iter().map(|row| row[part]).collect::<Vec<_>>())
        };
        let fields = [(0, Kind::Street), (1, Kind::Postcode), (2, Kind::Town)].map(field);
        Places::new(fields.each_ref(), &Owners::one_each(rows.len())).place_level(
            ProfileId(0),
            ProfileId(1),
            &mut Memo::default(),
        )
    }

    #[test]
    fn addresses_fall_on_their_levels() {
        let home = ["12 Foundry Road", "LS11 5DD", "Leeds"];
        for (other, others, expected) in [
            (["Unit 3, 12 Fondry Rd", "", ""], 0, Some(OwnAddress)),
            (home, 4, Some(SharedAddress)),
            (home, 20, Some(CrowdedAddress)),
            (["14 Foundry Road", "", "Leeds"], 0, Some(Nearby)),
            (["5 Dock Lane", "LS2 9AB", "Leeds"], 0, Some(Town)),
            (["Foundry Road", "HU9 1AA", ""], 0, Some(Other)),
            (["12 Foundry Road", "HU9 1AA", "Hull"], 0, Some(Other)),
            (["", "ls115dd", ""], 0, Some(RarePostcode)),
            (["", "ls115dd", ""], 20, Some(CommonPostcode)),
            (["", "", "Hull"], 0, Some(OtherArea)),
            (["-", "N/A", ""], 0, None),
        ] {
            assert_eq!(level(home, other, others), expected, "{other:?}");
        }
        assert_eq!(level(["", "", "Køge"], ["", "", "Koege"], 0), Some(TownAlone));
    }
}
