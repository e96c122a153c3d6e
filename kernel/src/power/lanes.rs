//! One bit of each of many runs, and counting such bits.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::netlist::Kind;

pub const WORDS: usize = 8;
pub const LANES: usize = 64 * WORDS;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Lanes(pub [u64; WORDS]);

pub const NONE: Lanes = Lanes([0; WORDS]);

macro_rules! bitwise {
    ($trait:ident, $method:ident) => {
        impl $trait for Lanes {
            type Output = Lanes;
            fn $method(self, other: Lanes) -> Lanes {
                Lanes(from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}
bitwise!(BitAnd, bitand);
bitwise!(BitOr, bitor);
bitwise!(BitXor, bitxor);

impl Not for Lanes {
    type Output = Lanes;
    fn not(self) -> Lanes {
        Lanes(self.0.map(Not::not))
    }
}

impl Lanes {
    pub fn all(level: bool) -> Lanes {
        Lanes([u64::from(level).wrapping_neg(); WORDS])
    }

    pub fn random(rng: &mut fastrand::Rng) -> Lanes {
        Lanes(from_fn(|_| rng.u64(..)))
    }

    pub fn choose(self, low: Lanes, high: Lanes) -> Lanes {
        low ^ (self & (low ^ high))
    }

    /// The output of a cell, if it is a gate.
    pub fn gate(kind: Kind, &a: &Lanes, &b: &Lanes, select: &Lanes) -> Option<Lanes> {
        Some(match kind {
            Kind::Buf => a,
            Kind::Not => !a,
            Kind::And => a & b,
            Kind::Or => a | b,
            Kind::Xor => a ^ b,
            Kind::Nand => !(a & b),
            Kind::Nor => !(a | b),
            Kind::Xnor => !(a ^ b),
            Kind::Mux => select.choose(a, b),
            _ => return None,
        })
    }
}

/// A count for each lane, as planes of bits, and what all lanes have in common.
#[derive(Clone, Copy, Default)]
pub struct Counter {
    planes: [Lanes; 30],
    common: i32,
}

impl Counter {
    pub fn add(&mut self, mut carry: Lanes) {
        if carry == !NONE {
            self.common += 1;
            return;
        }
        for plane in &mut self.planes {
            if carry == NONE {
                break;
            }
            (*plane, carry) = (*plane ^ carry, *plane & carry);
        }
    }

    pub fn pour(&self, sign: i32, levels: &mut [i32; LANES]) {
        levels.iter_mut().for_each(|level| *level += sign * self.common);
        for (power, plane) in self.planes.iter().enumerate().filter(|(_, plane)| **plane != NONE) {
            for (word, levels) in plane.0.iter().zip(levels.chunks_mut(64)) {
                (0..64)
                    .zip(levels)
                    .for_each(|(bit, level)| *level += (sign << power) * (word >> bit & 1) as i32);
            }
        }
    }
}
