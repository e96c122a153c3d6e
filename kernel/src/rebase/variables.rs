//! The variables that forms are made of, when each mask is alive, and a graph over them.

use std::ops::RangeInclusive;

use super::polynomial::{Kind, Polynomial, Variable};
use crate::graph::{Graph, Lit, Secret, FALSE, TRUE};

/// Moment `m` is the time just before the `m`th re-basing.
pub type Moment = u32;
const NEVER: Moment = Moment::MAX;

/// The names of the secrets and public bits that re-basing makes count from here.
pub const FIRST_NEW_NAME: u32 = 1 << 31;
/// The name of a public bit that stands for a value of which nothing is known. No view of it may be judged.
pub const LOST: u32 = u32::MAX;
/// All new secrets share one bit of the signatures.
pub const NEW_FAMILY: u32 = 63;

pub struct Variables {
    /// By number, the moments at which a variable is alive.
    lives: Vec<RangeInclusive<Moment>>,
    /// By number, a variable's node in `graph`, or FALSE if it has none yet.
    literals: Vec<Lit>,
    /// This holds the forms that are too large for polynomials, and the views that are being judged.
    pub graph: Graph,
}

impl Default for Variables {
    fn default() -> Self {
        Variables { lives: vec![0..=NEVER], literals: vec![FALSE], graph: Graph::default() }
    }
}

impl Variables {
    pub fn len(&self) -> usize {
        self.lives.len()
    }

    /// A variable that is alive at every moment, unless it is spent.
    pub fn make(&mut self, kind: Kind) -> Variable {
        self.lives.push(0..=NEVER);
        self.literals.push(FALSE);
        Variable::new(self.lives.len() - 1, kind)
    }

    /// A mask that the re-basing after `moment` puts in the place of spent ones.
    pub fn make_mask_after(&mut self, moment: Moment) -> Variable {
        let mask = self.make(Kind::Mask);
        self.lives[mask.number()] = moment + 1..=NEVER;
        mask
    }

    /// The bits of an arithmetic sharing, by position.
    pub fn make_sharing(&mut self, secret: Secret, family: u32) -> Vec<Variable> {
        let bits = self.graph.sharing(secret, family);
        let variable_for = |bit| {
            let variable = self.make(Kind::Share);
            self.literals[variable.number()] = bit;
            variable
        };
        bits.into_iter().map(variable_for).collect()
    }

    pub fn spend(&mut self, mask: Variable, moment: Moment) {
        let life = &mut self.lives[mask.number()];
        *life = *life.start()..=moment;
    }

    pub fn is_alive(&self, variable: Variable, moment: Moment) -> bool {
        self.lives[variable.number()].contains(&moment)
    }

    /// Undo every re-basing from `moment` on. The masks that those made are never alive again.
    pub fn go_back_to(&mut self, moment: Moment) {
        for life in &mut self.lives {
            if *life.start() > moment {
                *life = NEVER..=NEVER;
            } else if *life.end() >= moment {
                *life = *life.start()..=NEVER;
            }
        }
    }

    pub fn literal(&mut self, variable: Variable) -> Lit {
        let number = variable.number();
        if self.literals[number] == FALSE {
            self.literals[number] = match variable.kind() {
                Kind::Mask => self.graph.mask(),
                Kind::Public => self.graph.public(number as u32),
                Kind::Secret => {
                    let name = FIRST_NEW_NAME + number as u32;
                    self.graph.sharing(Secret { name, modulus: 2, subtracted: vec![false] }, NEW_FAMILY)[0]
                }
                Kind::Share => unreachable!("a share is made with its node"),
            };
        }
        self.literals[number]
    }

    /// The polynomial as a node of `graph`.
    pub fn build(&mut self, polynomial: &Polynomial) -> Lit {
        let mut sum = FALSE;
        // With the products first, the single masks end up nearest to the root, where a sweep meets them
        // soonest.
        for term in polynomial.terms().iter().rev() {
            let mut product = TRUE;
            for variable in term.variables() {
                let factor = self.literal(variable);
                product = self.graph.and(product, factor);
            }
            sum = self.graph.xor(sum, product);
        }
        sum
    }
}
