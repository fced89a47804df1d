//! Serves the review page and the matching API over HTTP.

pub(crate) mod http;
pub(crate) mod review;
pub(crate) mod server;
