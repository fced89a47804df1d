//! Takes email, phone and web domain, and gives one level for all three, because they agree and
//! disagree together.

use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::{Config, Kind};
use crate::prepare::field::{Cleaner, Counted, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::prior::ByClass;
use crate::score::compare::{Comparer, Level, Memo, Prior};

levels! {
    pub(super) enum ContactLevel {
        /// The same email address or phone number, which few names have.
        Own = "own",
        /// The same domain, which few names have.
        OwnDomain = "own_domain",
        /// The same email address, phone number or domain, which many names have.
        Shared = "shared",
        Other = "other",
        /// Each has a domain, and they differ.
        OtherDomain = "other_domain",
    }
}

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

pub(super) struct Contact;

impl Definition for Contact {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let domains = [stated.read(Kind::Email, Cleaner::EmailDomain), stated.of_kind(Kind::Url)];
        vec![stated.of_kind(Kind::Email), stated.of_kind(Kind::Phone), domains.concat()]
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        _: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        Box::new(Contacts::new([fields[0], fields[1], fields[2]], owners))
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        stated
            .learned_prior(chance)
            .unwrap_or_else(|| Prior::by_level(assumed, [0.2, 0.3, 0.3, 0.1]))
    }
}

const FEW_OWNERS: u8 = 4;

/// A way to reach a party.
struct Channel<'a> {
    field: &'a Field,
    /// By value, how many have it.
    owners: Vec<u8>,
}

impl Channel<'_> {
    /// How many owners the rarest of the rows' shared values has.
    fn owners(&self, left: ProfileId, right: ProfileId) -> Option<u8> {
        self.field.rarest_shared(left, right, &self.owners)
    }
}

pub(super) struct Contacts<'a> {
    emails: Channel<'a>,
    phones: Channel<'a>,
    domains: Channel<'a>,
    /// In all the records, which may be more than these.
    has_emails: bool,
}

impl<'a> Contacts<'a> {
    pub fn new(fields: [&'a Field; 3], owners: &Owners) -> Self {
        let [emails, phones, domains] =
            fields.map(|field| Channel { field, owners: owners.few_per_value(field) });
        let counted = emails
            .field
            .count_table(Counted::OwnersPerValue)
            .is_some_and(|count_table| count_table.total > 0);
        Self { has_emails: counted || emails.field.values.len() > 0, emails, phones, domains }
    }

    fn contact_level(&self, left: ProfileId, right: ProfileId) -> Option<ContactLevel> {
        let direct = match self.emails.owners(left, right) {
            Some(..=FEW_OWNERS) => return Some(ContactLevel::Own),
            email => self.phones.owners(left, right).or(email),
        };
        let comparable =
            |channel: &Channel| channel.field.cell(left).and(channel.field.cell(right)).is_some();
        match direct {
            Some(..=FEW_OWNERS) => Some(ContactLevel::Own),
            _ => match self.domains.owners(left, right) {
                Some(..=FEW_OWNERS) => Some(ContactLevel::OwnDomain),
                domain if domain.or(direct).is_some() => Some(ContactLevel::Shared),
                _ if comparable(&self.domains) => Some(ContactLevel::OtherDomain),
                _ => (comparable(&self.emails) || comparable(&self.phones))
                    .then_some(ContactLevel::Other),
            },
        }
    }
}

impl Comparer for Contacts<'_> {
    fn levels(&self) -> Vec<String> {
        ContactLevel::labels()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.contact_level(left, right).map(Level::position)
    }

    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        [&self.emails, &self.phones, &self.domains]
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
