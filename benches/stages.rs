//! Times the costliest stages on the registry that `RECORDS` names, or else on the bundled one.
//!
//! ```sh
//! RECORDS=records.parquet cargo bench --features benchmarks --bench stages
//! ```

use criterion::Criterion;
use onefold::{Input, Job};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> onefold::Result<()> {
    let records = std::env::var_os("RECORDS").unwrap_or("tests/data/registry/records.jsonl".into());
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    onefold::time_stages(&Job::dedupe([Input::path(records)]), |stage, run| {
        criterion.bench_function(stage, |bencher| bencher.iter(run));
    })?;
    criterion.final_summary();
    Ok(())
}
