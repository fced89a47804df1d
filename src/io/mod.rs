//! Reads and writes tables: files, PostgreSQL and S3.

pub(crate) mod bucket;
pub(crate) mod table;
pub(crate) mod tls;
pub(crate) mod warehouse;
