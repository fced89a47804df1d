//! The `email` preset, which compares two addresses whole, then by domain, and then by the part
//! before the @.

use super::Definition;
use crate::base::ids::ValueId;
use crate::config::Config;
use crate::config::lexicon::LEXICON;
use crate::prepare::field::clean::email;
use crate::prepare::field::{Field, Owners};
use crate::score::compare::by_value::ByValue;
use crate::score::compare::level::levels;
use crate::score::compare::{Comparer, Order};

levels! {
    pub(super) enum EmailLevel {
        Equal = "equal": "the same email address",
        /// The domain is the same, and is not a free-mail provider's.
        Domain = "domain": "the same domain",
        /// The part before the @ is the same, and is not a generic one such as `info`.
        Mailbox = "mailbox": "the same name before the @",
        Other = "other": "different email addresses",
    }
}

pub(super) struct Email;

impl Definition for Email {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ByValue { field: fields[0], judge })
    }

    fn order(&self, _: &[String]) -> Order {
        use EmailLevel::*;
        Order::of(&[&[Equal, Domain, Other], &[Equal, Mailbox, Other]])
    }
}

fn judge(field: &Field, a: ValueId, b: ValueId) -> EmailLevel {
    let a = &field.values[a];
    let b = &field.values[b];
    let mailbox = |address| {
        str::split(address, '@')
            .next()
            .filter(|name| !LEXICON.email.generic_mailboxes.contains(*name))
    };
    if email::own_domain(a).is_some_and(|domain| Some(domain) == email::own_domain(b)) {
        EmailLevel::Domain
    } else if mailbox(a).is_some() && mailbox(a) == mailbox(b) {
        EmailLevel::Mailbox
    } else {
        EmailLevel::Other
    }
}
