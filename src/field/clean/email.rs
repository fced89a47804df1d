//! Email addresses.

use super::placeholder::is_placeholder;
use super::url::registered_domain;

/// Every address in a cell, in lower case.
pub(crate) fn addresses(raw: &str) -> impl Iterator<Item = String> {
    let is_plain = raw.bytes().fold(true, |plain, byte| plain & matches!(byte, b'-'..=b'9' | b'@'..=b'z'));
    let is_break = |c: char| c.is_whitespace() || matches!(c, ';' | ',' | ':' | '<' | '>' | '"');
    raw.splitn(if is_plain { 1 } else { usize::MAX }, is_break).filter_map(|part| {
        let address = part.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let (mailbox, domain) = address.split_once('@')?;
        let filler = is_placeholder(mailbox) || matches!(mailbox, "no" | "noemail" | "nomail");
        (domain.contains('.') && !filler && address.len() <= 254).then_some(address)
    })
}

/// The registered domain of an address, unless anyone can have a mailbox there.
pub(crate) fn own_domain(address: &str) -> Option<String> {
    let domain = registered_domain(address.split_once('@')?.1)?;
    let provider = domain.split('.').next()?;
    (!is_free_mail(provider)).then(|| domain.to_owned())
}

#[rustfmt::skip]
fn is_free_mail(provider: &str) -> bool {
    matches!(provider,
        | "gmail" | "googlemail" | "hotmail" | "outlook" | "live" | "msn" | "yahoo" | "ymail" | "aol"
        | "icloud" | "me" | "mac" | "mail" | "email" | "gmx" | "web" | "t-online" | "freenet"
        | "proton" | "protonmail" | "zoho" | "fastmail" | "yandex" | "rambler" | "inbox" | "bk"
        | "list" | "ukr" | "qq" | "163" | "126" | "sina" | "naver" | "daum" | "hanmail"
        | "rediffmail" | "orange" | "wanadoo" | "free" | "laposte" | "sfr" | "libero" | "virgilio"
        | "tiscali" | "alice" | "pec" | "legalmail" | "wp" | "o2" | "onet" | "interia" | "seznam"
        | "centrum" | "abv" | "freemail" | "otenet" | "sapo" | "uol" | "bol" | "terra" | "prodigy"
        | "btinternet" | "btconnect" | "talktalk" | "ntlworld" | "virginmedia" | "sky" | "bigpond"
        | "optusnet" | "iinet" | "xtra" | "comcast" | "sbcglobal" | "verizon" | "att" | "bluewin"
        | "skynet" | "telenet" | "ziggo" | "telia"
    )
}

/// Whether a mailbox is one that most organisations have.
#[rustfmt::skip]
pub(crate) fn is_generic_mailbox(mailbox: &str) -> bool {
    matches!(mailbox,
        | "info" | "contact" | "hello" | "mail" | "email" | "post" | "office" | "admin" | "general"
        | "enquiries" | "enquiry" | "inquiries" | "sales" | "support" | "service" | "help" | "team"
        | "accounts" | "billing" | "finance" | "orders" | "tenders" | "tender" | "bids" | "hr"
        | "procurement" | "purchasing" | "reception" | "marketing" | "webmaster" | "noreply"
        | "kontakt" | "buero" | "biuro" | "vergabe" | "einkauf" | "vertrieb" | "sekretariat"
        | "contacto" | "contato" | "ventas" | "geral" | "accueil" | "marches" | "segreteria"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_among_other_text() {
        let found: Vec<_> = addresses("Ann <Ann@Firm.co.uk>; mailto:b@x.org, none@none.com").collect();
        assert_eq!(found, ["ann@firm.co.uk", "b@x.org"]);
    }

    #[test]
    fn free_mail_is_no_ones_own_domain() {
        assert_eq!(own_domain("a@sales.firm.co.uk").as_deref(), Some("firm.co.uk"));
        assert_eq!(own_domain("a@hotmail.co.uk"), None);
    }
}
