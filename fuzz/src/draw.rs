//! Choices made by the fuzzer's bytes. Once those run out, every choice is the plainest.

use skerry::{
    Exec, Float, Workers,
    neighbors::{Metric, Search},
};

/// The bytes that are left.
pub struct Draw<'a> {
    bytes: &'a [u8],
    /// Whether an option asks for more rounds than anyone would wait for.
    pub is_endless: bool,
}

/// Changes each option named, or leaves its default: `set!(draw, options, seed(draw.seed()))`.
macro_rules! set {
    ($draw:ident, $options:expr, $($setter:ident($value:expr)),+ $(,)?) => {{
        let options = $options;
        $(let options = if $draw.one_in(3) { options.$setter($value) } else { options };)+
        options
    }};
}
pub(crate) use set;

impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, is_endless: false }
    }

    pub fn is_spent(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.bytes)
    }

    pub fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    pub fn bits(&mut self) -> u64 {
        u64::from_le_bytes([0; 8].map(|_| self.byte()))
    }

    pub fn seed(&mut self) -> u64 {
        self.byte().into()
    }

    pub fn flag(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn one_in(&mut self, odds: u8) -> bool {
        self.byte() % odds == odds - 1
    }

    /// A number in `0..count`, and below 65,536.
    pub fn below(&mut self, count: usize) -> usize {
        let high = if count > 256 { self.byte() } else { 0 };
        usize::from(u16::from_be_bytes([high, self.byte()])) % count.max(1)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A whole option: mostly from 1 to `usual`, and at times at the edge of a type.
    pub fn count(&mut self, usual: usize) -> usize {
        match self.one_in(16) {
            true => self.pick(&[0, (1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, 1 << 63, usize::MAX]),
            false => 1 + self.below(usual),
        }
    }

    /// A [`count`](Self::count) that the time of a fit grows with.
    pub fn rounds(&mut self, usual: usize) -> usize {
        let rounds = self.count(usual);
        self.is_endless |= rounds > usual;
        rounds
    }

    /// A real option: mostly from `low` to `high`, and at times anything.
    pub fn real(&mut self, low: f64, high: f64) -> f64 {
        match self.one_in(4) {
            true => self.float(),
            false => low + (high - low) * f64::from(self.byte()) / 255.0,
        }
    }

    /// Any float, with a liking for the limits.
    pub fn float(&mut self) -> f64 {
        let size = match self.below(6) {
            0 => f64::from(self.byte() % 8),
            1 => self.pick(&[edges::<f32>(), edges::<f64>()].concat()),
            2 => f64::from(self.byte() as i8).exp2(),
            3 => 10f64.powi(self.below(632) as i32 - 323),
            4 => f32::from_le_bytes([0; 4].map(|_| self.byte())).into(),
            _ => f64::from_bits(self.bits()),
        };
        if self.one_in(4) { -size } else { size }
    }

    pub fn metric(&mut self) -> Metric {
        use Metric::*;
        match self.pick(&[
            Euclidean,
            Cosine,
            Correlation,
            Manhattan,
            Chebyshev,
            Minkowski(1.0),
            Hamming,
            Jaccard,
            Haversine,
        ]) {
            Minkowski(_) => Minkowski(self.real(1.0, 18.0)),
            other => other,
        }
    }

    pub fn search(&mut self) -> Search {
        self.pick(&[Search::Approximate, Search::Exact, Search::Auto, Search::Bounded])
    }

    /// One worker or several, at this machine's SIMD level or the portable one.
    pub fn exec(&mut self) -> Exec<'static> {
        let exec = if self.one_in(4) { Exec::on(&InTurn) } else { Exec::serial() };
        if self.one_in(8) { exec.portable() } else { exec }
    }
}

fn edges<F: Float>() -> [f64; 10] {
    let (tiny, step) = (F::TINY, F::EPSILON);
    [
        F::LARGEST_INPUT,
        F::SMALLEST_SPREAD,
        F::max_value(),
        F::INFINITY,
        F::nan(),
        tiny,
        tiny * step,
        step,
        F::ONE - step,
        F::ONE + step,
    ]
    .map(F::as_f64)
}

/// Three workers, who take turns on the calling thread.
struct InTurn;

impl Workers for InTurn {
    fn count(&self) -> usize {
        3
    }

    fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        b();
        a();
    }
}
