//! Makes records comparable. It works out what each column holds, and cleans its values.

pub(crate) mod field;
pub(crate) mod infer;
pub(crate) mod semantic;
