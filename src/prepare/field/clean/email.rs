//! Finds the email addresses in a cell, which may hold several among other text.

use super::placeholder::is_placeholder;
use super::url::{self, registered_domain};
use crate::config::lexicon::LEXICON;

/// Returns every email address in a cell, in lower case. Fillers such as `none@none.com` are left
/// out.
pub(crate) fn addresses(raw: &str) -> impl Iterator<Item = String> {
    let is_plain =
        raw.bytes().fold(true, |plain, byte| plain & matches!(byte, b'-'..=b'9' | b'@'..=b'z'));
    let is_break = |c: char| c.is_whitespace() || matches!(c, ';' | ',' | ':' | '<' | '>' | '"');
    raw.splitn(if is_plain { 1 } else { usize::MAX }, is_break).filter_map(|part| {
        let address = part.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let (mailbox, domain) = address.split_once('@')?;
        let filler =
            is_placeholder(mailbox) || LEXICON.email.placeholder_mailboxes.contains(mailbox);
        (domain.contains('.') && !filler && address.len() <= 254).then_some(address)
    })
}

/// Returns the registered domain of an email address, or `None` if anyone can have a mailbox there,
/// as at `gmail.com`.
pub(crate) fn own_domain(address: &str) -> Option<String> {
    let domain = registered_domain(address.split_once('@')?.1)?;
    let provider = domain.split('.').next()?;
    (!LEXICON.email.free_providers.contains(provider)).then(|| domain.to_owned())
}

/// Returns the host of an email address, if it is a subdomain of a domain that is not free to all.
pub(crate) fn subdomain(address: &str) -> Option<String> {
    let host = url::subdomain(address.split_once('@')?.1)?;
    own_domain(address).map(|_| host.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_among_other_text() {
        let found: Vec<_> =
            addresses("Ann <Ann@Firm.co.uk>; mailto:b@x.org, none@none.com").collect();
        assert_eq!(found, ["ann@firm.co.uk", "b@x.org"]);
    }

    #[test]
    fn free_mail_is_no_ones_own_domain() {
        assert_eq!(own_domain("a@sales.firm.co.uk").as_deref(), Some("firm.co.uk"));
        assert_eq!(own_domain("a@hotmail.co.uk"), None);
    }
}
