//! Sets up TLS for PostgreSQL, giving each `sslmode` the meaning that it has in libpq.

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
        Some(file) if !settings.trusts_system() => Trust::Listed(certificates(&file)?),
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

    let client_certificate =
        settings.file("sslcert", ".postgresql/postgresql.crt").filter(|_| mode != SslMode::Disable);
    let Some(client_certificate) = client_certificate else {
        return Ok(MakeRustlsConnect::new(config.with_no_client_auth()));
    };
    let file =
        settings.file("sslkey", ".postgresql/postgresql.key").unwrap_or(client_certificate.clone());
    let key = PrivateKeyDer::from_pem_file(&file).map_err(|error| unreadable(error, &file))?;
    let key =
        provider.key_provider.load_private_key(key).map_err(|error| unreadable(error, &file))?;
    // The client's certificate and key are paired here, because rustls's own way refuses a
    // certificate of X.509 version 1.
    let client_certificate =
        SingleCertAndKey::from(CertifiedKey::new(certificates(&client_certificate)?, key));
    Ok(MakeRustlsConnect::new(config.with_client_cert_resolver(Arc::new(client_certificate))))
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
    /// The connection is encrypted, but the server's identity is not checked.
    Anyone,
    Listed(Vec<CertificateDer<'static>>),
    System(Vec<CertificateDer<'static>>),
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// Checks the handshake's signature if the server's certificate is of X.509 version 1, which
    /// rustls cannot parse. Returns `None` for any other.
    fn check_old_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Option<Verified<HandshakeSignatureValid>> {
        let certificate = Parsed::of(certificate).ok().filter(Parsed::is_version_1)?;
        let of_scheme =
            self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signature.scheme);
        let checked = certificate.check_signed(
            message,
            signature.signature(),
            of_scheme.map_or(&[], |(_, all)| all),
        );
        Some(checked.map(|()| HandshakeSignatureValid::assertion()).map_err(Into::into))
    }
}

type Verified<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let (trusted, old_style) = match &self.trust {
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
            Trust::Listed(trusted) => (trusted, Parsed::of(certificate).ok()),
            Trust::System(trusted) => (trusted, None),
        };
        match &old_style {
            // Users often list a self-signed certificate as its own root. libpq allows that, and
            // rustls does not.
            Some(parsed) if trusted.contains(certificate) => parsed.check_dates(now)?,
            Some(parsed) if parsed.is_version_1() => {
                parsed
                    .check_dates(now)
                    .and_then(|()| parsed.check_issuer(trusted, self.algorithms.all))?;
            }
            _ if trusted.contains(certificate) => {}
            _ => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(trusted.iter().cloned());
                let parsed = ParsedCertificate::try_from(certificate)?;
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
            None => verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        self.check_old_signature(message, certificate, signature).unwrap_or_else(|| {
            crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        self.check_old_signature(message, certificate, signature).unwrap_or_else(|| {
            crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
