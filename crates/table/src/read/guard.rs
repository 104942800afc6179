//! Turning a library's panic on a damaged file into an error.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::failure::{Failure, Result};

/// How many guarded calls are under way. A panic may come on any thread of the pool, so this is not per thread.
static GUARDED: AtomicUsize = AtomicUsize::new(0);

/// What `decode` gives, or an error if it panics, as the decoders of Parquet do on some damaged pages.
pub fn guarded<T>(file: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if GUARDED.load(Ordering::SeqCst) == 0 {
                usual(info);
            }
        }));
    });
    GUARDED.fetch_add(1, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    GUARDED.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or_else(|_| Err(Failure::Data(format!("cannot read {file}: it is damaged"))))
}
