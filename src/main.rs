//! The `onefold` command.

mod cli;

use std::panic;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use onefold::ErrorKind;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Readers turn a library's panic over a damaged file into an error, so only one that comes
    // this far is reported.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|info| {
        *PANIC.lock().unwrap_or_else(PoisonError::into_inner) = info.to_string()
    }));
    let error = match panic::catch_unwind(|| cli::Arguments::read().run()) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => error,
        Err(_) => {
            format!("a fault in onefold: {}", PANIC.lock().unwrap_or_else(PoisonError::into_inner)).into()
        }
    };
    cli::say(format_args!("error: {error}"));
    match error.downcast_ref::<onefold::Error>().map(onefold::Error::kind) {
        Some(ErrorKind::Call | ErrorKind::Config | ErrorKind::Input) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}
