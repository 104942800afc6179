//! Finds a machine's states in its readings by k-means, for firmware in C.
#![no_std]

mod fit;

use core::slice;

use fit::{SKERRY_COLUMNS, SKERRY_MOST_READINGS, SKERRY_STATES, States};
use skerry_mixture::{Error, Exec};

include!(concat!(env!("OUT_DIR"), "/sizes.rs"));
// The build script ran on the host.
const _: () = assert!(SKERRY_BUFFER_WORDS >= States::RESULT_LEN + States::SCRATCH_LEN);

/// The memory that a fit works in. It may hold anything, and is free between calls.
#[repr(C)]
pub struct SkerryBuffer {
    words: [u64; SKERRY_BUFFER_WORDS],
}

/// What a fit finds.
#[repr(C)]
pub struct SkerryStates {
    /// The mean reading in each state.
    centers: [[f32; SKERRY_COLUMNS]; SKERRY_STATES],
    /// The state of each reading.
    labels: [u8; SKERRY_MOST_READINGS],
}

/// How a call went.
#[repr(i32)]
pub enum SkerryStatus {
    Ok,
    NullPointer,
    TooFewReadings,
    TooManyReadings,
    /// A value is NaN or infinite, or the values are too large or too close to square.
    BadValue,
    OtherError,
}

/// Groups so many `readings` into `states`, which an error leaves as they were.
///
/// # Safety
///
/// `readings` is null, or points to `count` times `SKERRY_COLUMNS` values. The arguments do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn skerry_find_states(
    readings: *const f32,
    count: usize,
    buffer: Option<&mut SkerryBuffer>,
    states: Option<&mut SkerryStates>,
) -> SkerryStatus {
    let (false, Some(buffer), Some(states)) = (readings.is_null(), buffer, states) else {
        return SkerryStatus::NullPointer;
    };
    if count > SKERRY_MOST_READINGS {
        return SkerryStatus::TooManyReadings;
    }
    // SAFETY: the caller promises so many values.
    let readings = unsafe { slice::from_raw_parts(readings.cast::<[f32; SKERRY_COLUMNS]>(), count) };
    let (result, scratch) = buffer.words.split_at_mut(States::RESULT_LEN);
    match States::fit_in(readings, result, scratch, Exec::serial()) {
        Ok(fit) => {
            states
                .centers
                .iter_mut()
                .zip(fit.model().centers().iter())
                .for_each(|(to, from)| to.copy_from_slice(from));
            states.labels.iter_mut().zip(fit.labels()).for_each(|(to, &from)| *to = from as u8);
            SkerryStatus::Ok
        }
        Err(Error::TooFewRows { .. }) => SkerryStatus::TooFewReadings,
        Err(Error::NotFinite { .. } | Error::ValueTooLarge { .. } | Error::SpreadTooSmall { .. }) => {
            SkerryStatus::BadValue
        }
        Err(_) => SkerryStatus::OtherError,
    }
}

unsafe extern "C" {
    /// The firmware defines this, to reset or halt. Only a bug calls it: bad input gives a status.
    fn skerry_panicked() -> !;
}

/// Nothing unwinds into C.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: it takes nothing, and does not return.
    unsafe { skerry_panicked() }
}
