//! Prints the floats in errors. Core's formatter is faster, but takes 16 KB of a chip's flash.

use core::{cmp::Ordering, fmt};

/// Prints the fewest digits that read back as the same number, with an exponent if it is very large or small.
pub struct Shortest(pub f64);

/// Prints one digit and an exponent.
pub struct Rough(pub f64);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_decimal(self.0, false, f)
    }
}

impl fmt::Debug for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_decimal(self.0, false, f)
    }
}

impl fmt::Display for Rough {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_decimal(self.0, true, f)
    }
}

fn write_decimal(value: f64, is_rough: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    // Comparing bits links no `f64` arithmetic.
    let magnitude = value.abs().to_bits();
    if magnitude > f64::INFINITY.to_bits() {
        return f.write_str("NaN");
    } else if value.is_sign_negative() {
        f.write_str("-")?;
    }
    if magnitude == 0 || magnitude == f64::INFINITY.to_bits() {
        return f.write_str(if magnitude == 0 { "0" } else { "inf" });
    }

    let mut room = [0; MOST_DIGITS];
    let (digits, leading) = digits_of(magnitude, &mut room[..if is_rough { 1 } else { MOST_DIGITS }]);
    let exponent = if is_rough || !(-7..21).contains(&leading) { Some(leading) } else { None };
    let first = leading - exponent.unwrap_or(0);
    for place in ((first + 1 - digits.len() as i32).min(0)..=first.max(0)).rev() {
        let digit = digits.get((first - place) as usize).map_or(0, |&digit| usize::from(digit));
        write!(f, "{}{digit}", if place == -1 { "." } else { "" })?;
    }
    exponent.map_or(Ok(()), |exponent| write!(f, "e{exponent}"))
}

/// So many digits tell any two `f64` apart.
const MOST_DIGITS: usize = 17;

/// The digits of the positive float with these `bits`, rounded to fit their `room`, and the first one's power of ten.
///
/// Steele and White (1990), "How to print floating-point numbers accurately".
fn digits_of(bits: u64, room: &mut [u8]) -> (&[u8], i32) {
    let (biased, fraction) = ((bits >> 52) as i32, bits & ((1 << 52) - 1));
    let (mantissa, twos) = if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) };
    // The value is `rest / unit`. Numbers within `below` and `above` of it read back as it, and so do those two
    // bounds if the mantissa is even.
    let below = if fraction == 0 && biased > 1 { 1 } else { 2 };
    let mut numerators = [4 * mantissa, below, 2].map(Natural::new);
    let mut unit = Natural::new(4);
    let is_within = |gap: &Natural, bound: &Natural| gap.compare(bound).then((mantissa & 1).cmp(&0)).is_le();
    let scale =
        |numbers: &mut [Natural; 3], factor| numbers.iter_mut().for_each(|number| number.scale(factor));

    (0..twos).for_each(|_| scale(&mut numerators, 2));
    (twos..0).for_each(|_| unit.scale(2));
    let mut leading = 0;
    while numerators[0].compare(&unit).is_ge() {
        unit.scale(10);
        leading += 1;
    }
    while numerators[0].compare(&unit).is_lt() {
        scale(&mut numerators, 10);
        leading -= 1;
    }

    let mut len = 0;
    let rounds_up = loop {
        let [rest, below, above] = &mut numerators;
        while rest.compare(&unit).is_ge() {
            rest.subtract(&unit);
            room[len] += 1;
        }
        len += 1;
        let mut shortfall = unit;
        shortfall.subtract(rest);
        match (is_within(rest, below), is_within(&shortfall, above)) {
            (false, false) if len < room.len() => scale(&mut numerators, 10),
            (down, up) if down == up => break rest.compare(&shortfall).is_ge(),
            (_, up) => break up,
        }
    };
    // Had a later digit been a 9 that rounds up, the one before it would have ended the loop.
    room[len - 1] += u8::from(rounds_up);
    if room[0] == 10 {
        (room[0], leading) = (1, leading + 1);
    }
    (&room[..len], leading)
}

/// A whole number with room for 100 times 2^1076, least significant limb first.
#[derive(Clone, Copy)]
struct Natural([u32; 34]);

impl Natural {
    fn new(value: u64) -> Self {
        let mut limbs = [0; _];
        (limbs[0], limbs[1]) = (value as u32, (value >> 32) as u32);
        Self(limbs)
    }

    #[inline(never)]
    fn scale(&mut self, factor: u32) {
        let mut carry = 0;
        for limb in &mut self.0 {
            (*limb, carry) = limb.carrying_mul(factor, carry);
        }
    }

    #[inline(never)]
    fn subtract(&mut self, other: &Self) {
        let mut borrow = false;
        for (limb, &other) in self.0.iter_mut().zip(&other.0) {
            (*limb, borrow) = limb.borrowing_sub(other, borrow);
        }
    }

    #[inline(never)]
    fn compare(&self, other: &Self) -> Ordering {
        self.0.iter().rev().cmp(other.0.iter().rev())
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::{format, string::ToString};

    use rand_core::Rng;

    use super::{Rough, Shortest};
    use crate::Stream;

    #[test]
    fn only_extreme_numbers_have_an_exponent() {
        for text in [
            "1.5",
            "0.001",
            "-20",
            "100",
            "0",
            "-0",
            "0.0000001",
            "1.0000000000000002",
            "18446744073709552000",
            "1e300",
            "1e23",
            "-2.5e-8",
            "5e-324",
            "1.7976931348623157e308",
            "NaN",
            "inf",
            "-inf",
        ] {
            assert_eq!(Shortest(text.parse().unwrap()).to_string(), text);
        }
    }

    #[test]
    fn the_digits_are_those_of_core() {
        let mut stream = Stream::new(0);
        let powers_of_two = (1..2047u64).flat_map(|biased| [(biased << 52) - 1, biased << 52]);
        let powers_of_ten = (-323..309).map(|power| format!("1e{power}").parse::<f64>().unwrap().to_bits());
        let random = (0..5000).map(|_| stream.next_u64() % f64::INFINITY.to_bits());
        for value in powers_of_two.chain(powers_of_ten).chain(random).map(f64::from_bits) {
            let expected =
                if (1e-7..1e21).contains(&value) { format!("{value}") } else { format!("{value:e}") };
            assert_eq!(Shortest(value).to_string(), expected);
            // Core rounds this tie to the even digit.
            if value != 0.25 {
                assert_eq!(Rough(value).to_string(), format!("{value:.0e}"));
            }
        }
    }
}
