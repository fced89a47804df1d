//! Returns the memory that a stage has freed to the system.
//!
//! mimalloc would keep it for seconds, and the next stage can reuse only part of it. That would add
//! a seventh to a run's peak.

use std::ffi::c_long;
use std::time::Duration;

/// Memory is released only once a run has lasted this long. A shorter run holds little, and would
/// only pay for touching its pages again.
const WORTHWHILE: Duration = Duration::from_millis(250);
/// The smallest free span to release. By default mimalloc releases only whole huge pages, and few
/// are wholly free.
const SMALLEST_KIB: c_long = 64;

pub(super) fn release(run_time: Duration) {
    if run_time >= WORTHWHILE {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_KIB);
        mimalloc::collect(true);
        // Each of a job's threads has a heap of its own, which only that thread can collect.
        if rayon::current_thread_index().is_some() {
            rayon::spawn_broadcast(|_| mimalloc::collect(true));
        }
    }
}
