//! Makes the keys for exact matching. A key is a digest of a page's URL or of some columns'
//! contents, after differences that mean nothing, such as tracking parameters, are removed.

use sha2::{Digest, Sha256};
use url::{Position, Url};

pub(crate) fn of_url(url: &str, tracking: &[String]) -> Option<String> {
    Some(digest([plain_url(url, tracking)?]))
}

pub(crate) fn of_content<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    digest(cells.map(plain_text))
}

/// Hashes some texts to the first half of their SHA-256, in hexadecimal. With 128 bits, two
/// different texts have no real chance of one key.
fn digest(parts: impl IntoIterator<Item = String>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let first_half = u128::from_be_bytes(hasher.finalize().as_chunks().0[0]);
    format!("{first_half:032x}")
}

fn plain_text(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Normalises a URL: it drops the fragment and the `tracking` parameters, and sorts the other
/// parameters. It returns `None` for text without a host, such as `about:blank`.
fn plain_url(text: &str, tracking: &[String]) -> Option<String> {
    let text = text.trim();
    let with_scheme = Url::parse(text).ok().filter(Url::has_host);
    let url = with_scheme
        .or_else(|| Url::parse(&format!("none://{}", text.trim_start_matches("//"))).ok())?;
    // A path without a host could be on any site, so it identifies no page.
    url.host_str().filter(|host| !host.is_empty())?;
    let is_tracking = |parameter: &str| {
        let name = parameter.split('=').next().unwrap_or_default().to_lowercase();
        tracking.iter().map(|pattern| pattern.to_lowercase()).any(|pattern| {
            match pattern.strip_suffix('*') {
                Some(start) => name.starts_with(start),
                None => name == pattern,
            }
        })
    };
    let mut query: Vec<&str> = url.query().unwrap_or_default().split('&').collect();
    query.retain(|parameter| !parameter.is_empty() && !is_tracking(parameter));
    query.sort_by_key(|parameter| parameter.split('=').next());
    let lead = &url[..Position::BeforeHost];
    let host = &url[Position::BeforeHost..Position::BeforePath];
    let path = if url.path().is_empty() { "/" } else { url.path() };
    Some(format!("{lead}{}{path}?{}", host.to_lowercase(), query.join("&")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(url: &str) -> Option<String> {
        plain_url(url, &crate::config::ExactOptions::default().tracking)
    }

    #[test]
    fn spellings_of_one_address_agree() {
        for (a, b) in [
            ("https://Shop.EXAMPLE.org/a?b=2&a=1#top", "https://shop.example.org/a?a=1&b=2"),
            ("https://example.org/a?UTM_source=x&gclid=1&fbclid", " https://example.org:443/a "),
            ("Example.org?utm_medium=m", "example.org/"),
            ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        ] {
            assert_eq!(plain(a).unwrap(), plain(b).unwrap());
        }
    }

    #[test]
    fn different_addresses_differ() {
        for (a, b) in [
            ("https://example.org/A", "https://example.org/a"),
            ("https://example.org/?id=%ff", "https://example.org/?id=%fe"),
            ("https://example.org/?utm=1", "https://example.org/"),
            ("https://example.org/?gclid_of=1", "https://example.org/"),
            ("example.org?a=1&a=2", "example.org?a=2&a=1"),
            ("example.org:8080/a", "example.org/a"),
        ] {
            assert_ne!(plain(a).unwrap(), plain(b).unwrap());
        }
        assert_eq!([plain("about:blank"), plain("/contact")], [None, None]);
    }

    #[test]
    fn a_digest_is_the_same_in_every_release_and_keeps_columns_apart() {
        let of = |cells: [&str; 2]| digest(cells.map(plain_text));
        assert_eq!(of([" One\u{a0} TWO\n", "é"]), "09d89f7efdf4ee185640931281e65efc");
        assert_ne!(of(["one two", ""]), of(["", "one two"]));
    }
}
