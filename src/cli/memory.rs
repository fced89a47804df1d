//! Returns the memory that a stage has freed to the system.
//!
//! mimalloc would keep it for seconds, and the next stage can reuse only part of it. That would add
//! a seventh to a run's peak.

use std::ffi::c_long;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Memory is released only once a run holds this much. A smaller run would save little, and would
/// pay for touching its pages again.
const WORTHWHILE_BYTES: u64 = 350 << 20;
/// The smallest free span to release. By default mimalloc releases only whole huge pages, and few
/// are wholly free.
const SMALLEST_KIB: c_long = 64;

pub(super) fn release() {
    if resident_bytes().is_some_and(|bytes| bytes >= WORTHWHILE_BYTES) {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_KIB);
        mimalloc::collect(true);
        // Each of a job's threads has a heap of its own, which only that thread can collect.
        if rayon::current_thread_index().is_some() {
            rayon::spawn_broadcast(|_| mimalloc::collect(true));
        }
    }
}

fn resident_bytes() -> Option<u64> {
    let own = Pid::from_u32(std::process::id());
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    Some(system.process(own)?.memory())
}
