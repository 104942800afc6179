//! Forgetting, without losing a cluster that rests.
//!
//! A cluster that wins no rows would dwindle until one row could remake it, so its size has a floor. That is not
//! enough: in a long rest it still wins stray rows and its neighbours' tails, and would follow them. So near the
//! floor a cluster keeps its spread, and its centre follows only rows that are plainly its own.

/// The floor, as a part of an equal share.
const FLOOR: f64 = 0.1;

/// How a new total of rows is shared among clusters: as their sizes are, but none falls below the floor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shares {
    floor: f64,
    scale: f64,
    /// Whether the floor holds any cluster up.
    pub is_uneven: bool,
}

impl Shares {
    /// Shares `rows` among clusters of these `sizes`, which are not all 0.
    pub fn new(sizes: impl ExactSizeIterator<Item = f64> + Clone, rows: f64) -> Self {
        let (floor, total) = (FLOOR * rows / sizes.len() as f64, sizes.clone().sum::<f64>());
        let mut shares = Self { floor, scale: (rows / total).min(f64::MAX), is_uneven: false };
        // What holds one cluster up is taken from the others, and may bring another to the floor.
        while shares.scale < 1.0 {
            let is_held = |size: &f64| shares.scale * size < shares.least(*size);
            let held: f64 = sizes.clone().filter(is_held).map(|size| shares.least(size)).sum();
            let scale = (rows - held) / sizes.clone().filter(|size| !is_held(size)).sum::<f64>();
            if held == 0.0 || scale >= shares.scale {
                break;
            }
            shares = Self { floor, scale, is_uneven: true };
        }
        shares
    }

    /// The new size of a cluster.
    pub fn of(&self, size: f64) -> f64 {
        if self.is_uneven { (self.scale * size).max(self.least(size)) } else { self.scale * size }
    }

    /// The size under which a cluster rests from now on.
    pub fn resting_size(&self) -> f64 {
        2.0 * self.floor
    }

    /// The floor, or the cluster's own `size` if that is less. The size is rounded to 16 bits, or rounding errors
    /// would wear it down, call by call.
    fn least(&self, size: f64) -> f64 {
        const DROPPED: u32 = f64::MANTISSA_DIGITS - 16;
        f64::from_bits((size.to_bits() + (1 << (DROPPED - 1))) >> DROPPED << DROPPED).min(self.floor)
    }
}

/// Whether a resting cluster follows a row at an `offset` from its centre: one within three times its `radius`, and
/// within a quarter of each of the `gaps` to the other centres. All are squared.
pub(crate) fn follows(offset: f64, radius: f64, mut gaps: impl Iterator<Item = f64>) -> bool {
    offset <= 9.0 * radius && gaps.all(|gap| 16.0 * offset <= gap)
}
