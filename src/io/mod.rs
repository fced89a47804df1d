//! Reads and writes tables: files, PostgreSQL and S3. It also talks to web services.

pub(crate) mod bucket;
pub(crate) mod http;
pub(crate) mod service;
pub(crate) mod table;
pub(crate) mod tls;
pub(crate) mod warehouse;
