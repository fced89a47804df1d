//! Chooses the cryptography library for every TLS connection, in one place.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

#[allow(
    deprecated,
    reason = "the other provider is a large C library, and adds minutes to a cold build"
)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}
