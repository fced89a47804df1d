//! The `contact` preset, which gives email address, phone number, web domain and contact person one
//! level between them. They agree and disagree together, so separate comparisons would count the
//! same evidence several times.

use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::{Config, Kind};
use crate::prepare::field::{Cleaner, Counted, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::prior::ByClass;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order, Prior};

levels! {
    pub(super) enum ContactLevel {
        /// An email address or a phone number is the same, and few names have it.
        Own = "own": "the same email or phone, which few names have",
        /// A domain, a subsite or a contact person is the same, and few names have it.
        OwnDomain = "own_domain": "the same domain or contact person, which few names have",
        /// A contact is the same, but many names have it.
        Shared = "shared": "a contact that many names have",
        Other = "other": "different contacts",
        /// Each record has a domain, and the domains differ, or are two subsites of one host.
        OtherDomain = "other_domain": "different domains",
    }
}

/// Returns the share of each class of pair that is assumed to be on a level.
#[rustfmt::skip]
fn assumed(level: ContactLevel) -> ByClass {
    match level {
        ContactLevel::Own         => [0.60, 0.35, 0.0003, 0.03],
        ContactLevel::OwnDomain   => [0.17, 0.20, 0.0003, 0.01],
        ContactLevel::Shared      => [0.05, 0.10, 0.005,  0.16],
        ContactLevel::Other       => [0.12, 0.20, 0.40,   0.35],
        ContactLevel::OtherDomain => [0.06, 0.15, 0.594,  0.45],
    }
}

/// The preset's first fields hold email addresses, phone numbers and domains.
pub(super) const DIRECT_FIELDS: usize = 3;

pub(super) struct Contact;

impl Definition for Contact {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let domains = [stated.read(Kind::Email, Cleaner::EmailDomain), stated.of_kind(Kind::Url)];
        let subsites = [
            stated.read(Kind::Email, Cleaner::EmailSubdomain),
            stated.read(Kind::Url, Cleaner::Subsite),
        ];
        vec![
            stated.of_kind(Kind::Email),
            stated.of_kind(Kind::Phone),
            domains.concat(),
            subsites.concat(),
            stated.of_kind(Kind::PersonName),
        ]
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        _: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        Box::new(Contacts::new(std::array::from_fn(|at| fields[at]), owners))
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        stated
            .learned_prior(chance)
            .unwrap_or_else(|| Prior::by_level(assumed, [0.2, 0.3, 0.3, 0.1]))
    }

    fn order(&self, _: &[String]) -> Order {
        use ContactLevel::*;
        Order::of(&[&[Own, OwnDomain, Shared, Other], &[Shared, OtherDomain]])
    }
}

/// A contact that more names than this have is shared, as an accountant's phone number is.
const FEW_OWNERS: u8 = 4;

/// One way to reach a party, such as by email or by phone.
struct Channel<'a> {
    field: &'a Field,
    /// For each of the field's values, how many different names have it.
    owners: Vec<u8>,
}

impl Channel<'_> {
    /// Returns how many names have the rarest value that two profiles share, or `None` if they
    /// share no value.
    fn owners(&self, left: ProfileId, right: ProfileId) -> Option<u8> {
        self.field.rarest_shared(left, right, &self.owners)
    }
}

pub(super) struct Contacts<'a> {
    emails: Channel<'a>,
    phones: Channel<'a>,
    domains: Channel<'a>,
    subsites: Channel<'a>,
    people: Channel<'a>,
    /// Whether any record has an email address. In a store or on Spark, this covers all the records
    /// and not only the profiles at hand.
    has_emails: bool,
}

impl<'a> Contacts<'a> {
    pub fn new(fields: [&'a Field; 5], owners: &Owners) -> Self {
        let [emails, phones, domains, subsites, people] =
            fields.map(|field| Channel { field, owners: owners.few_per_value(field) });
        let counted = emails
            .field
            .count_table(Counted::OwnersPerValue)
            .is_some_and(|count_table| count_table.total > 0);
        let has_emails = counted || emails.field.values.len() > 0;
        Self { emails, phones, domains, subsites, people, has_emails }
    }

    fn contact_level(&self, left: ProfileId, right: ProfileId) -> Option<ContactLevel> {
        let direct = match self.emails.owners(left, right) {
            Some(..=FEW_OWNERS) => return Some(ContactLevel::Own),
            email => self.phones.owners(left, right).or(email),
        };
        let is_rare = |owners: Option<u8>| owners.is_some_and(|owners| owners <= FEW_OWNERS);
        if is_rare(direct) {
            return Some(ContactLevel::Own);
        }
        let domain = self.domains.owners(left, right);
        let subsites_agree = domain.and_then(|_| self.subsites.field.agree(left, right));
        let is_of_both = match subsites_agree {
            Some(agree) => agree && is_rare(self.subsites.owners(left, right)),
            None => is_rare(domain),
        };
        // Two subsites of a domain that several names have are two tenants of a host.
        let domain = domain.filter(|&owners| owners == 1 || subsites_agree != Some(false));
        let comparable =
            |channel: &Channel| channel.field.cell(left).and(channel.field.cell(right)).is_some();
        if is_of_both || is_rare(self.people.owners(left, right)) {
            Some(ContactLevel::OwnDomain)
        } else if domain.or(direct).is_some() {
            Some(ContactLevel::Shared)
        } else if comparable(&self.domains) {
            Some(ContactLevel::OtherDomain)
        } else {
            [&self.emails, &self.phones, &self.people]
                .into_iter()
                .any(comparable)
                .then_some(ContactLevel::Other)
        }
    }
}

impl Comparer for Contacts<'_> {
    fn levels(&self) -> Vec<LevelName> {
        ContactLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.contact_level(left, right).map(Level::position)
    }

    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        [&self.emails, &self.phones, &self.domains, &self.people]
            .iter()
            .for_each(|channel| channel.field.prefetch(profiles));
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        for Channel { field, owners } in [&self.emails, &self.phones, &self.domains] {
            field.prefetch_from(owners, profiles);
        }
    }

    fn field(&self) -> &Field {
        if self.has_emails { self.emails.field } else { self.phones.field }
    }
}
