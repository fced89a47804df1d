//! Takes Ctrl-C or a request to end, and removes a run's unfinished files before the process goes.

use std::ptr;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::io::table::write::Staging;

/// The process still dies of the signal, as a shell expects. If this fails, the next run clears up.
pub(super) fn clear_up_on_signals() {
    let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            Staging::discard_all_and(|| drop(emulate_default_handler(signal)));
        }
    });
}

/// As under `nohup`, or in a script's background job.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the
    // current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
