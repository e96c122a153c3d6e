//! Polynomials over GF(2) of low degree, in algebraic normal form.

use std::sync::Arc;

pub const MOST_TERMS: usize = 4096;
/// Two polynomials are multiplied only if that makes at most this many terms, before any cancel.
const MOST_PRODUCTS: usize = 1024;
const MOST_DEGREE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A uniform bit.
    Mask,
    /// A bit of an arithmetic share. It is kept as it is.
    Share,
    /// A function of the secrets and the public bits.
    Secret,
    /// A function of the public bits.
    Public,
}

/// A number from 1 on, and below it the kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Variable(u32);

impl Variable {
    pub fn new(number: usize, kind: Kind) -> Self {
        assert!((1..1 << 30).contains(&number), "there are too many variables");
        Variable((number as u32) << 2 | kind as u32)
    }

    pub fn number(self) -> usize {
        self.0 as usize >> 2
    }

    pub fn kind(self) -> Kind {
        [Kind::Mask, Kind::Share, Kind::Secret, Kind::Public][self.0 as usize & 3]
    }

    pub fn is_mask(self) -> bool {
        self.kind() == Kind::Mask
    }
}

/// A product of distinct variables, which ascend from the lowest 32 bits on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Term(u128);

impl Term {
    pub const ONE: Term = Term(0);

    pub fn of(variable: Variable) -> Self {
        Term(variable.0.into())
    }

    pub fn variables(self) -> impl Iterator<Item = Variable> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = rest as u32;
            rest >>= 32;
            (lowest != 0).then_some(Variable(lowest))
        })
    }

    pub fn is_product(self) -> bool {
        self.0 >> 32 != 0
    }

    /// The variable, if the term is just one.
    pub fn single(self) -> Option<Variable> {
        (self != Term::ONE && !self.is_product()).then_some(Variable(self.0 as u32))
    }

    pub fn has(self, kind: Kind) -> bool {
        self.variables().any(|variable| variable.kind() == kind)
    }

    /// Whether the term holds a mask or a share, and so varies while the secrets and public bits stay.
    pub fn is_random(self) -> bool {
        self.variables().any(|variable| matches!(variable.kind(), Kind::Mask | Kind::Share))
    }

    pub fn times(self, other: Term) -> Option<Term> {
        let (mut left, mut right) = (self.0, other.0);
        let (mut product, mut degree) = (0, 0);
        while left != 0 || right != 0 {
            if degree == MOST_DEGREE {
                return None;
            }
            // An exhausted side has 0 next, which wraps to the largest number.
            let (next_left, next_right) = ((left as u32).wrapping_sub(1), (right as u32).wrapping_sub(1));
            product |= u128::from(next_left.min(next_right) + 1) << (32 * degree);
            degree += 1;
            if next_left <= next_right {
                left >>= 32;
            }
            if next_right <= next_left {
                right >>= 32;
            }
        }
        Some(Term(product))
    }
}

/// Its terms ascend, so the constant comes first, then single variables, then products.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Polynomial(Arc<[Term]>);

impl Polynomial {
    pub fn of(variable: Variable) -> Self {
        Polynomial(Arc::new([Term::of(variable)]))
    }

    /// The sum of any terms. Equal ones cancel.
    pub fn sum_of(mut terms: Vec<Term>) -> Self {
        terms.sort_unstable();
        let odd = terms.chunk_by(|first, second| first == second).filter(|equal| equal.len() % 2 == 1);
        Polynomial(odd.map(|equal| equal[0]).collect())
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// Each variable, as often as it occurs.
    pub fn variables(&self) -> impl Iterator<Item = Variable> + '_ {
        self.0.iter().flat_map(|term| term.variables())
    }

    pub fn is_random(&self) -> bool {
        self.0.iter().any(|term| term.is_random())
    }

    /// Whether a mask or a share is a factor of some product.
    pub fn has_random_product(&self) -> bool {
        self.0.iter().rev().take_while(|term| term.is_product()).any(|term| term.is_random())
    }

    /// Whether this is at most one mask, one other variable and a constant. Re-basing cannot shorten that.
    pub fn is_plain(&self) -> bool {
        match self.0.strip_prefix(&[Term::ONE]).unwrap_or(&self.0) {
            [] => true,
            [only] => !only.is_product(),
            [first, second] => !second.is_product() && first.has(Kind::Mask) != second.has(Kind::Mask),
            _ => false,
        }
    }

    pub fn plus(&self, other: &Polynomial) -> Option<Polynomial> {
        let sum = add(&self.0, &other.0);
        (sum.len() <= MOST_TERMS).then(|| Polynomial(sum.into()))
    }

    /// The product, with each factor negated where its flag says so.
    pub fn times(&self, other: &Polynomial, negated: [bool; 2]) -> Option<Polynomial> {
        if (self.0.len() + 1) * (other.0.len() + 1) > MOST_PRODUCTS {
            return None;
        }
        let factors = |polynomial: &Polynomial, is_negated: bool| {
            add(&polynomial.0, if is_negated { &[Term::ONE] } else { &[] })
        };
        let (left, right) = (factors(self, negated[0]), factors(other, negated[1]));
        let mut products = Vec::with_capacity(left.len() * right.len());
        for first in &left {
            for second in &right {
                products.push(first.times(*second)?);
            }
        }
        Some(Polynomial::sum_of(products))
    }
}

/// The sum of two ascending lists of terms.
pub fn add(left: &[Term], right: &[Term]) -> Vec<Term> {
    let mut sum = Vec::with_capacity(left.len() + right.len());
    let (mut in_left, mut in_right) = (0, 0);
    while in_left < left.len() && in_right < right.len() {
        let (first, second) = (left[in_left], right[in_right]);
        if first != second {
            sum.push(first.min(second));
        }
        in_left += usize::from(first <= second);
        in_right += usize::from(second <= first);
    }
    sum.extend_from_slice(&left[in_left..]);
    sum.extend_from_slice(&right[in_right..]);
    sum
}
