//! A set of rows of the sweep, as `W` words.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

pub type Row = usize;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Rows<const W: usize>(pub [u64; W]);

impl<const W: usize> Rows<W> {
    pub const NONE: Self = Rows([0; W]);

    #[inline]
    pub fn only(row: Row) -> Self {
        let mut rows = Self::NONE;
        rows.flip(row);
        rows
    }

    #[inline]
    pub fn has(&self, row: Row) -> bool {
        self.0[row / 64 % W] >> (row % 64) & 1 == 1
    }

    #[inline]
    pub fn flip(&mut self, row: Row) {
        self.0[row / 64 % W] ^= 1 << (row % 64);
    }

    #[inline]
    pub fn any(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    #[inline]
    pub fn first(&self) -> Option<Row> {
        self.0
            .iter()
            .position(|&word| word != 0)
            .map(|word| 64 * word + self.0[word].trailing_zeros() as usize)
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn iter(mut self) -> impl Iterator<Item = Row> {
        std::iter::from_fn(move || self.first().inspect(|&row| self.flip(row)))
    }
}

macro_rules! wordwise {
    ($trait:ident, $method:ident) => {
        impl<const W: usize> $trait for Rows<W> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Rows(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}

wordwise!(BitAnd, bitand);
wordwise!(BitOr, bitor);
wordwise!(BitXor, bitxor);

impl<const W: usize> Not for Rows<W> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Rows(self.0.map(|word| !word))
    }
}

impl<const W: usize> BitXorAssign for Rows<W> {
    #[inline]
    fn bitxor_assign(&mut self, other: Self) {
        *self = *self ^ other;
    }
}

impl<const W: usize> BitOrAssign for Rows<W> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
