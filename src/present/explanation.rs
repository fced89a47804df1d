//! Shows the explanation of a pair as a page, with a chart of the evidence.

use askama::Template;

use super::pages::{self, WaterfallChart};
use crate::Result;
use crate::assess::explain::Explanation;
use crate::assess::findings::Sheet;

#[derive(Template)]
#[template(path = "explanation.html")]
struct Page<'a> {
    sheet: &'a Sheet,
    waterfall: Option<WaterfallChart>,
    reasons: &'a [String],
}

impl Explanation {
    /// Renders the explanation as an HTML page that needs no other file.
    pub fn to_html(&self) -> Result<String> {
        let Self { sheet, waterfall, reasons, .. } = self;
        let waterfall = self.was_weighed().then(|| WaterfallChart::of(waterfall));
        pages::render(&Page { sheet, waterfall, reasons })
    }
}
