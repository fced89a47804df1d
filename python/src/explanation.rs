//! Why a pair scored as it did, in the forms that `onefold.Explanation` shows: text, JSON and HTML.

use pyo3::prelude::*;

use crate::errors::{fault, raise};

#[pyclass(frozen, module = "onefold._native")]
pub struct Explanation(pub onefold::Explanation);

#[pymethods]
impl Explanation {
    fn match_weight(&self) -> f64 {
        self.0.match_weight
    }

    fn same_cluster(&self) -> bool {
        self.0.same_cluster
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(fault)
    }

    fn html(&self) -> PyResult<String> {
        self.0.to_html().map_err(raise)
    }
}
