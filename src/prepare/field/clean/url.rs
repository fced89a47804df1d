//! Reduces a web address to the part that says whose it is. That is the registered domain, such as
//! `firm.co.uk`. On a site where anyone can have a page, the path is kept too, as in
//! `facebook.com/orrvalves`.
//!
//! Most such hosts are on no list. So an address also gives its **subsite**, the subdomain or the
//! first folder, which tells `wexby.parishes.example` from `oxlade.parishes.example`.

use crate::config::lexicon::LEXICON;

/// A folder with a shorter name, such as `en`, is no one's subsite.
const SHORTEST_FOLDER: usize = 4;

/// Splits each web address in a cell into its host, in lower case, and its path if it has one.
fn hosts_and_paths(raw: &str) -> impl Iterator<Item = (String, Option<&str>)> {
    raw.split(|c: char| c.is_whitespace() || c == ';').filter_map(|url| {
        let after_scheme = url.split_once("//").map_or(url, |(_, rest)| rest);
        let host = after_scheme.split(['/', '?', '#', ':', ',']).next()?.rsplit('@').next()?;
        let path = after_scheme.split('#').next()?.split_once('/').map(|(_, path)| path);
        Some((host.to_lowercase(), path))
    })
}

pub(crate) fn domains(raw: &str) -> impl Iterator<Item = String> {
    hosts_and_paths(raw).filter_map(|(host, path)| {
        let domain = registered_domain(&host)?.to_owned();
        let site = domain.split('.').next()?;
        if !LEXICON.email.shared_sites.contains(site) {
            return Some(domain);
        }
        // The query is kept unless a slash comes before it. Without its query, a path such as
        // `profile.php?id=7` would be everyone's.
        let path = path?.split("/?").next()?.trim_end_matches('/');
        (!path.is_empty()).then(|| format!("{domain}/{}", path.to_lowercase()))
    })
}

/// Returns the subsite of each web address that has one, with its domain.
pub(crate) fn subsites(raw: &str) -> impl Iterator<Item = String> {
    hosts_and_paths(raw).filter_map(|(host, path)| {
        let domain = registered_domain(&host)?;
        let lists = &LEXICON.email;
        let is_particular = |folder: &String| {
            let word = folder.split('.').next().unwrap_or_default().replace(['-', '_'], "");
            word.len() >= SHORTEST_FOLDER
                && !lists.generic_pages.contains(&word)
                && !lists.generic_mailboxes.contains(&word)
        };
        let folder = || {
            let folders = path?.split('?').next()?.split('/');
            folders.map(str::to_lowercase).find(is_particular)
        };
        match subdomain(&host) {
            _ if lists.shared_sites.contains(domain.split('.').next()?) => None,
            Some(subdomain) => Some(subdomain.to_owned()),
            None => Some(format!("{domain}/{}", folder()?)),
        }
    })
}

/// Returns a host name without `www.`, if that leaves more than its registered domain.
pub(crate) fn subdomain(host: &str) -> Option<&str> {
    let host = host.strip_prefix("www.").unwrap_or(host).trim_end_matches('.');
    let has_three_labels = host.bytes().filter(|&byte| byte == b'.').count() >= 2;
    (has_three_labels && registered_domain(host)? != host).then_some(host)
}

/// Returns the part of a host name that its owner registered: `firm.co.uk` of `www.firm.co.uk`.
pub(crate) fn registered_domain(host: &str) -> Option<&str> {
    let host = host.trim_end_matches('.');
    psl::domain_str(host.strip_prefix("www.").unwrap_or(host))
}

/// Returns whether a value is one web address, with or without `https://` or `www.`.
pub(crate) fn is_address(raw: &str) -> bool {
    let is_known = |(host, _): (String, _)| {
        psl::domain(host.as_bytes()).is_some_and(|domain| domain.suffix().is_known())
    };
    raw.starts_with("http") && raw.contains("://")
        || raw.starts_with("www.")
        || !raw.contains([' ', '@']) && hosts_and_paths(raw).any(is_known)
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
    fn a_subdomain_or_a_particular_folder_is_a_subsite() {
        let found = subsites("https://Wexby.parishes.org.uk/x www.parishes.org.uk/en/Oxlade/news");
        assert_eq!(Vec::from_iter(found), ["wexby.parishes.org.uk", "parishes.org.uk/oxlade"]);
        assert_eq!(subsites("www.firm.co.uk/about-us firm.com/en/index.html").count(), 0);
    }

    #[test]
    fn a_social_network_is_no_ones_own_but_a_page_on_it_is() {
        let found =
            Vec::from_iter(domains("https://m.facebook.com/OrrValves/?ref=x www.facebook.com/"));
        assert_eq!(found, ["facebook.com/orrvalves"]);
    }
}
