//! Seeded random numbers.

use core::convert::Infallible;

use rand_core::{Rng, SeedableRng, TryRng};
use rand_xoshiro::SplitMix64;

use crate::Float;

/// A stream of random numbers, from SplitMix64 (Steele, Lea and Flood, 2014).
///
/// Work takes its own stream through [`keyed`](Self::keyed), so that no number depends on the order in
/// which threads run.
///
/// ```
/// use skerry_core::Stream;
///
/// let (seed, round, row) = (7, 3, 41);
/// let draw = || Stream::new(seed).keyed(round).keyed(row).below(10);
/// assert_eq!(draw(), draw());
/// ```
#[derive(Clone, Debug)]
pub struct Stream(SplitMix64);

impl Stream {
    /// The stream of `seed`.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// A stream seeded by one draw from any `rand_core` generator.
    pub fn from_rng(rng: &mut impl Rng) -> Self {
        Self::new(rng.next_u64())
    }

    /// An independent stream for `key`. This one does not advance.
    #[inline]
    pub fn keyed(&self, key: u64) -> Self {
        // Hashing again keeps the streams of nearby keys from overlapping.
        Self::new(Self::new(self.clone().bits() ^ key).bits())
    }

    /// An independent stream for a row's contents, whatever batch the row is in.
    pub fn keyed_by_row<F: Float>(&self, row: &[F]) -> Self {
        // Adding 0 turns −0 into 0.
        row.iter().fold(self.clone(), |stream, &value| stream.keyed((value.as_f64() + 0.0).to_bits()))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A uniform index in `0..count`, the same on 32- and 64-bit targets. The bias is under `count` / 2⁶⁴.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// A uniform value in `[0, 1)`.
    #[inline]
    pub fn unit<F: Float>(&mut self) -> F {
        match size_of::<F>() {
            4 => F::of_usize((self.bits() >> 40) as usize) / F::of_usize(1 << 24),
            _ => F::of((self.bits() >> 11) as f64 / (1u64 << 53) as f64),
        }
    }

    /// A standard normal value, by Marsaglia's polar method.
    pub fn normal<F: Float>(&mut self) -> F {
        let two = F::of(2.0);
        loop {
            let (x, y) = (two * self.unit::<F>() - F::ONE, two * self.unit::<F>() - F::ONE);
            let squared = x * x + y * y;
            if F::ZERO < squared && squared < F::ONE {
                return x * (-two * squared.ln() / squared).sqrt();
            }
        }
    }

    /// Moves a uniform sample of `count` items, in random order, to the front.
    pub fn sample<T>(&mut self, items: &mut [T], count: usize) {
        for next in 0..count.min(items.len()) {
            items.swap(next, next + self.below(items.len() - next));
        }
    }

    /// A uniform sample of `count` of the `total` `items`, in their order (Knuth's algorithm S).
    ///
    /// ```
    /// let picked: Vec<u32> = skerry_core::Stream::new(0).select(0..100, 100, 5).collect();
    /// assert!(picked.len() == 5 && picked.is_sorted());
    /// ```
    pub fn select<T>(
        mut self,
        items: impl Iterator<Item = T>,
        mut total: usize,
        mut count: usize,
    ) -> impl Iterator<Item = T> {
        items.take(total).filter(move |_| {
            let is_picked = self.below(total) < count;
            (total, count) = (total - 1, count - usize::from(is_picked));
            is_picked
        })
    }

    /// Puts the items in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.sample(items, items.len());
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
