//! Removes a run's unfinished files when it is stopped by Ctrl-C or asked to end.

use std::ptr;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::io::table::write::Staging;

/// Starts a thread that waits for those signals. After clearing up, the process still dies of the
/// signal, as a shell expects. If the thread cannot listen, the next run clears up.
pub(super) fn clear_up_on_signals() {
    let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            Staging::discard_all_and(|| drop(emulate_default_handler(signal)));
        }
    });
}

/// Whether the process was started with a signal ignored, as under `nohup`. Such a signal must stay
/// ignored.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the
    // current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
