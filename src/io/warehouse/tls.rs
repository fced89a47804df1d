//! Takes an `sslmode` and its files, and gives TLS with libpq's meaning for it.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::Parsed;
use super::settings::{Settings, SslMode};
use crate::{Error, Result};

pub(super) fn connector(settings: &Settings, mode: SslMode) -> Result<MakeRustlsConnect> {
    let trust = match settings.file("sslrootcert", ".postgresql/root.crt") {
        _ if mode == SslMode::Disable => Trust::Anyone,
        Some(file) if !settings.trusts_system() => Trust::Own(certificates(&file)?),
        _ if matches!(mode, SslMode::VerifyCa | SslMode::VerifyFull) => {
            Trust::System(rustls_native_certs::load_native_certs().certs)
        }
        _ => Trust::Anyone,
    };
    let provider = crate::io::tls::provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { trust, checks_name: mode == SslMode::VerifyFull, algorithms };
    let config =
        ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
    let config = config
        .map_err(Error::internal)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));

    let own =
        settings.file("sslcert", ".postgresql/postgresql.crt").filter(|_| mode != SslMode::Disable);
    let Some(own) = own else { return Ok(MakeRustlsConnect::new(config.with_no_client_auth())) };
    let file = settings.file("sslkey", ".postgresql/postgresql.key").unwrap_or(own.clone());
    let key = PrivateKeyDer::from_pem_file(&file).map_err(|error| unreadable(error, &file))?;
    let key =
        provider.key_provider.load_private_key(key).map_err(|error| unreadable(error, &file))?;
    // Left to pair the two itself, rustls would refuse a certificate of version 1.
    let own = SingleCertAndKey::from(CertifiedKey::new(certificates(&own)?, key));
    Ok(MakeRustlsConnect::new(config.with_client_cert_resolver(Arc::new(own))))
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(|error| unreadable(error, file))
}

fn unreadable(error: impl Display, file: &Path) -> Error {
    Error::call(error).in_file(file).mend("give a PEM file without a passphrase")
}

/// The roots that a server's certificate must come from.
#[derive(Debug)]
enum Trust {
    /// The connection is encrypted, and the server is taken at its word.
    Anyone,
    Own(Vec<CertificateDer<'static>>),
    System(Vec<CertificateDer<'static>>),
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// The handshake's signature, where the certificate is of version 1 and so beyond rustls.
    fn check_old_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Option<Verified<HandshakeSignatureValid>> {
        let own = Parsed::of(own).ok().filter(Parsed::is_version_1)?;
        let of_scheme =
            self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signature.scheme);
        let checked =
            own.check_signed(message, signature.signature(), of_scheme.map_or(&[], |(_, all)| all));
        Some(checked.map(|()| HandshakeSignatureValid::assertion()).map_err(Into::into))
    }
}

type Verified<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let (trusted, old_style) = match &self.trust {
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
            Trust::Own(trusted) => (trusted, Parsed::of(own).ok()),
            Trust::System(trusted) => (trusted, None),
        };
        match &old_style {
            // A self-signed certificate is often its own root, which the web's rules do not allow.
            Some(parsed) if trusted.contains(own) => parsed.check_dates(now)?,
            Some(parsed) if parsed.is_version_1() => {
                parsed
                    .check_dates(now)
                    .and_then(|()| parsed.check_issuer(trusted, self.algorithms.all))?;
            }
            _ if trusted.contains(own) => {}
            _ => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(trusted.iter().cloned());
                let parsed = ParsedCertificate::try_from(own)?;
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &roots,
                    chain,
                    now,
                    self.algorithms.all,
                )?;
            }
        }
        match old_style.filter(|parsed| !parsed.has_alternative_names()) {
            _ if !self.checks_name => {}
            Some(parsed) => parsed.check_common_name(name)?,
            None => verify_server_name(&ParsedCertificate::try_from(own)?, name)?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        self.check_old_signature(message, own, signature).unwrap_or_else(|| {
            crypto::verify_tls12_signature(message, own, signature, &self.algorithms)
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        self.check_old_signature(message, own, signature).unwrap_or_else(|| {
            crypto::verify_tls13_signature(message, own, signature, &self.algorithms)
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
