//! Bounds on a labelled value, as a signed number of its own width.
//!
//! They show that a sum of products cannot overflow. Without them, a flag that stays set after an overflow would
//! seem to depend on every share that the run has multiplied.

use serde::{Deserialize, Serialize};

use super::code::{Binary, Operation, Operator, Value};
use super::machine::signed;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Bounds {
    least: i64,
    most: i64,
}

impl Bounds {
    pub fn any(bits: u32) -> Self {
        Bounds { least: i64::MIN >> (64 - bits), most: i64::MAX >> (64 - bits) }
    }

    pub fn exactly(value: u64, bits: u32) -> Self {
        Bounds { least: signed(value, bits), most: signed(value, bits) }
    }

    /// The value, with its sign extended, if there is only one.
    pub fn only_value(self) -> Option<u64> {
        (self.least == self.most).then_some(self.least as u64)
    }

    /// The bounds of an operation's result. `input` gives those of a value, and its width.
    pub fn of(operation: Operation, input: impl Fn(Value) -> (Bounds, u32)) -> Self {
        let bits = operation.bits;
        match operation.operator {
            Operator::Binary(operator, left, right) => binary(operator, input(left).0, input(right).0, bits),
            Operator::ExtendSign(value) => around(input(value).0.ends(), bits),
            Operator::Extract(value, low) => extracted(input(value), low, bits),
            _ => Bounds::any(bits),
        }
    }

    fn ends(self) -> [i128; 2] {
        [self.least.into(), self.most.into()]
    }
}

/// The least bounds that hold these numbers, unless one of them wraps around.
fn around<const N: usize>(numbers: [i128; N], bits: u32) -> Bounds {
    let [floor, ceiling] = Bounds::any(bits).ends();
    let (least, most) =
        (numbers.into_iter().fold(ceiling, i128::min), numbers.into_iter().fold(floor, i128::max));
    if least < floor || most > ceiling {
        return Bounds::any(bits);
    }
    Bounds { least: least as i64, most: most as i64 }
}

fn binary(operator: Binary, left: Bounds, right: Bounds, bits: u32) -> Bounds {
    let ([left_least, left_most], [right_least, right_most]) = (left.ends(), right.ends());
    let are_natural = left_least >= 0 && right_least >= 0;
    match (operator, right.only_value()) {
        (Binary::Add, _) => around([left_least + right_least, left_most + right_most], bits),
        (Binary::Subtract, _) => around([left_least - right_most, left_most - right_least], bits),
        (Binary::Multiply, _) => around(
            [
                left_least * right_least,
                left_least * right_most,
                left_most * right_least,
                left_most * right_most,
            ],
            bits,
        ),
        (Binary::ShiftRightSigned, Some(amount @ 0..64)) => {
            around(left.ends().map(|end| end >> amount), bits)
        }
        (Binary::Less, _) if are_natural && left_most < right_least => Bounds::exactly(1, bits),
        _ => Bounds::any(bits),
    }
}

/// A field that reaches above the top of its word has zeros there.
fn extracted((bounds, width): (Bounds, u32), low: u32, bits: u32) -> Bounds {
    if low + bits <= width || bounds.least >= 0 {
        around(bounds.ends().map(|end| end >> low.min(64)), bits)
    } else {
        around([0, (1 << width.saturating_sub(low)) - 1], bits)
    }
}

#[cfg(test)]
mod tests {
    use super::super::machine::{self, low_bits};
    use super::*;

    const WIDTH: u32 = 5;
    const OPERATORS: [Binary; 5] =
        [Binary::Add, Binary::Subtract, Binary::Multiply, Binary::ShiftRightSigned, Binary::Less];

    fn random_bounds(rng: &mut fastrand::Rng) -> Bounds {
        let least = rng.i64(-16..16);
        let span = [0, 2, 32][rng.usize(..3)];
        Bounds { least, most: rng.i64(least..=(least + span).min(15)) }
    }

    fn values(bounds: Bounds) -> impl Iterator<Item = u64> {
        (bounds.least..=bounds.most).map(|value| value as u64 & low_bits(WIDTH))
    }

    fn holds(bounds: Bounds, value: u64, bits: u32) -> bool {
        (bounds.least..=bounds.most).contains(&signed(value & low_bits(bits), bits))
    }

    #[test]
    fn every_result_of_an_operator_is_within_its_bounds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for operator in OPERATORS.into_iter().cycle().take(20_000) {
            let (left, right) = (random_bounds(&mut rng), random_bounds(&mut rng));
            let bits = if operator == Binary::Less { 1 } else { WIDTH };
            let bounds = binary(operator, left, right, bits);
            let mut pairs = values(left).flat_map(|left| values(right).map(move |right| (left, right)));
            assert!(pairs.all(|(left, right)| holds(
                bounds,
                machine::binary(operator, left, right, bits),
                bits
            )));
        }
    }

    #[test]
    fn every_field_of_a_word_is_within_its_bounds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (word, low, bits) = (random_bounds(&mut rng), rng.u32(..7), rng.u32(1..9));
            let bounds = extracted((word, WIDTH), low, bits);
            assert!(values(word).all(|value| holds(bounds, value >> low, bits)));
        }
    }
}
