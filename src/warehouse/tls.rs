//! TLS, with libpq's meaning for each `sslmode`.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::Settings;
use crate::{Error, Result};

pub(super) fn connector(settings: &Settings) -> Result<MakeRustlsConnect> {
    let mode = settings.get("sslmode").unwrap_or("prefer");
    let is_system = settings.get("sslrootcert") == Some("system");
    let trusted = match settings.file("sslrootcert", ".postgresql/root.crt") {
        _ if mode == "disable" => None,
        Some(file) if !is_system => Some(certificates(&file)?),
        _ => {
            (is_system || mode.starts_with("verify")).then(|| rustls_native_certs::load_native_certs().certs)
        }
    };
    let provider = crate::tls::provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { trusted, checks_name: is_system || mode == "verify-full", algorithms };
    let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config =
        config.map_err(Error::internal)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));

    let own = settings.file("sslcert", ".postgresql/postgresql.crt").filter(|_| mode != "disable");
    let Some(own) = own else { return Ok(MakeRustlsConnect::new(config.with_no_client_auth())) };
    let file = settings.file("sslkey", ".postgresql/postgresql.key").unwrap_or(own.clone());
    let key = PrivateKeyDer::from_pem_file(&file).map_err(|error| unreadable(error, &file))?;
    let config = config.with_client_auth_cert(certificates(&own)?, key);
    config.map(MakeRustlsConnect::new).map_err(|error| unreadable(error, &own))
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unreadable(error, file))
}

fn unreadable(error: impl Display, file: &Path) -> Error {
    Error::call(error).in_file(file).mend("give a PEM file without a passphrase")
}

#[derive(Debug)]
struct Verifier {
    /// Without any, the connection is encrypted and the server is taken at its word.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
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
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(own)?;
        // A self-signed certificate is often its own root, which the web's rules do not allow.
        if !trusted.contains(own) {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trusted.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, chain, now, self.algorithms.all)?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, own, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, own, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
