//! Checks the server certificates that libpq accepts and rustls does not: those of X.509 version 1,
//! and those that give the host only as their common name. Following PostgreSQL's manual produces
//! both.

use std::time::Duration;

use rustls::CertificateError;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::{Certificate, Version};

type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

pub(super) struct Parsed(Certificate);

impl Parsed {
    pub fn of(der: &CertificateDer) -> Result<Self, CertificateError> {
        Certificate::from_der(der).map(Self).map_err(|_| CertificateError::BadEncoding)
    }

    pub fn is_version_1(&self) -> bool {
        self.0.tbs_certificate.version == Version::V1
    }

    /// Checks that this certificate's key made a signature, trying each algorithm that fits the
    /// key.
    pub fn check_signed(
        &self,
        message: &[u8],
        signature: &[u8],
        algorithms: Algorithms,
    ) -> Result<(), CertificateError> {
        let key = &self.0.tbs_certificate.subject_public_key_info;
        let kind = contents(&key.algorithm);
        let mut fitting =
            algorithms.iter().filter(|algorithm| *algorithm.public_key_alg_id() == *kind);
        let key = key.subject_public_key.raw_bytes();
        let is_signed =
            fitting.any(|algorithm| algorithm.verify_signature(key, message, signature).is_ok());
        if is_signed { Ok(()) } else { Err(CertificateError::BadSignature) }
    }

    pub fn check_dates(&self, now: UnixTime) -> Result<(), CertificateError> {
        let validity = &self.0.tbs_certificate.validity;
        match Duration::from_secs(now.as_secs()) {
            now if now < validity.not_before.to_unix_duration() => {
                Err(CertificateError::NotValidYet)
            }
            now if now > validity.not_after.to_unix_duration() => Err(CertificateError::Expired),
            _ => Ok(()),
        }
    }

    /// Checks that one of the roots signed this certificate directly. No longer chain is followed,
    /// and a root with name constraints does not count, because they are not checked here.
    pub fn check_issuer(
        &self,
        roots: &[CertificateDer],
        algorithms: Algorithms,
    ) -> Result<(), CertificateError> {
        let Certificate { tbs_certificate: signed, signature_algorithm, signature } = &self.0;
        let message = signed.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let kind = contents(signature_algorithm);
        let algorithms =
            algorithms.iter().copied().filter(|algorithm| *algorithm.signature_alg_id() == *kind);
        let algorithms: Vec<_> = algorithms.collect();
        let is_issuer = |root: Self| {
            root.0.tbs_certificate.subject == signed.issuer
                && !root.has_extension(rfc5280::ID_CE_NAME_CONSTRAINTS)
                && root.check_signed(&message, signature.raw_bytes(), &algorithms).is_ok()
        };
        let is_issued = roots.iter().filter_map(|root| Self::of(root).ok()).any(is_issuer);
        if is_issued { Ok(()) } else { Err(CertificateError::UnknownIssuer) }
    }

    pub fn has_alternative_names(&self) -> bool {
        self.has_extension(rfc5280::ID_CE_SUBJECT_ALT_NAME)
    }

    /// Checks that the certificate's common name is the host. A leading `*` stands for one label,
    /// so `*.example.org` fits `db.example.org`.
    pub fn check_common_name(&self, host: &ServerName) -> Result<(), CertificateError> {
        let host = host.to_str();
        let mut attributes = self.0.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
        let name = attributes
            .find(|attribute| attribute.oid == rfc4519::CN)
            .map(|name| name.value.value());
        let name = name.unwrap_or_default();
        let fits = match name.strip_prefix(b"*.") {
            Some(domain) => host
                .split_once('.')
                .is_some_and(|(_, rest)| rest.as_bytes().eq_ignore_ascii_case(domain)),
            None => host.as_bytes().eq_ignore_ascii_case(name),
        };
        if fits { Ok(()) } else { Err(CertificateError::NotValidForName) }
    }

    fn has_extension(&self, id: x509_cert::der::oid::ObjectIdentifier) -> bool {
        self.0.tbs_certificate.extensions.iter().flatten().any(|extension| extension.extn_id == id)
    }
}

/// Encodes an algorithm's identifier as rustls holds it: in DER, without the outer tag and length.
fn contents(identifier: &impl EncodeValue) -> Vec<u8> {
    let mut bytes = Vec::new();
    identifier.encode_value(&mut bytes).map(|()| bytes).unwrap_or_default()
}
