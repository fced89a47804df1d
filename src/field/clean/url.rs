//! Takes a web address, and gives its registered domain, which alone says whose it is.

pub(crate) fn domains(raw: &str) -> impl Iterator<Item = String> {
    raw.split(|c: char| c.is_whitespace() || c == ';').filter_map(|url| {
        let after_scheme = url.split_once("//").map_or(url, |(_, rest)| rest);
        let host = after_scheme.split(['/', '?', '#', ':', ',']).next()?.rsplit('@').next()?;
        registered_domain(&host.to_lowercase()).map(String::from)
    })
}

/// The part of a host name that its owner registered: `firm.co.uk` of `www.firm.co.uk`.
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
}
