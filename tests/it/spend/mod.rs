//! Spend analysis: the weight, the tables `ranking` and `members`, golden names, and changed headers.

mod golden_names;
mod headers;
mod members;
mod review;
mod weight;

use crate::harness::*;

/// Three suppliers, whose totals are 1,034.50, 5,000 and 70.
const PAYMENTS: &str = "\
id,supplier,amount
1,ORR VALVES LTD,\"£1,234.50\"
2,Orr Valves Limited,(200.00)
3,Tarn Haulage Ltd,\"£5,000\"
4,TARN HAULAGE LTD,
5,Brook Dental Care,GBP 70
";

/// Returns a folder with the payment files of the guide, in `payments`.
fn guide_payments() -> Folder {
    Folder::with("payments/.keep", "").and_all("payments", "tests/data/spend/payments")
}
