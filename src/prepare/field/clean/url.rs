//! Reduces a web address to the part that says whose it is. That is the registered domain, such as
//! `firm.co.uk`. On a site where anyone can have a page, the path is kept too, as in
//! `facebook.com/orrvalves`.

use crate::config::lexicon::LEXICON;

pub(crate) fn domains(raw: &str) -> impl Iterator<Item = String> {
    raw.split(|c: char| c.is_whitespace() || c == ';').filter_map(|url| {
        let after_scheme = url.split_once("//").map_or(url, |(_, rest)| rest);
        let host = after_scheme.split(['/', '?', '#', ':', ',']).next()?.rsplit('@').next()?;
        let domain = registered_domain(&host.to_lowercase())?.to_owned();
        let site = domain.split('.').next()?;
        if !LEXICON.email.shared_sites.contains(site) {
            return Some(domain);
        }
        let (_, path) = after_scheme.split('#').next()?.split_once('/')?;
        // The query is kept unless a slash comes before it. Without its query, a path such as
        // `profile.php?id=7` would be everyone's.
        let path = path.split_once("/?").map_or(path, |(path, _)| path).trim_end_matches('/');
        (!path.is_empty()).then(|| format!("{domain}/{}", path.to_lowercase()))
    })
}

/// Returns the part of a host name that its owner registered: `firm.co.uk` of `www.firm.co.uk`.
pub(crate) fn registered_domain(host: &str) -> Option<&str> {
    let host = host.trim_end_matches('.');
    psl::domain_str(host.strip_prefix("www.").unwrap_or(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_registered_domain_is_kept() {
        for raw in ["HTTPS://www.Firm.co.uk/about?x=1", "shop.firm.co.uk:8080", "firm.co.uk"] {
            assert_eq!(domains(raw).collect::<Vec<_>>(), ["firm.co.uk"], "{raw}");
        }
        assert_eq!(domains("N/A http://").count(), 0);
    }

    #[test]
    fn a_social_network_is_no_ones_own_but_a_page_on_it_is() {
        let found =
            Vec::from_iter(domains("https://m.facebook.com/OrrValves/?ref=x www.facebook.com/"));
        assert_eq!(found, ["facebook.com/orrvalves"]);
    }
}
