//! Linear forms modulo q over secrets and uniform residues, and whether some of them hide the secrets.

use std::collections::BTreeMap;

use crate::graph::{NodeId, Secret};

/// The shares of a sharing after its first are uniform and independent. The secret then fixes the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Secret { sharing: u32 },
    Share { sharing: u32, share: u32 },
    Masks { lowest: NodeId },
}

/// A sum of multiples of variables, up to a constant. No coefficient is zero.
#[derive(Clone)]
pub struct Form {
    pub modulus: u64,
    terms: BTreeMap<Variable, u64>,
}

impl Form {
    pub fn zero(modulus: u64) -> Self {
        Form { modulus, terms: BTreeMap::new() }
    }

    /// A word of uniform bits, whose modulus is a power of two.
    pub fn of_masks(lowest: NodeId, modulus: u64) -> Self {
        Form { modulus, terms: BTreeMap::from([(Variable::Masks { lowest }, 1)]) }
    }

    pub fn of_share(secret: &Secret, sharing: u32, share: u32) -> Self {
        let modulus = secret.modulus as u64;
        if share > 0 {
            return Form { modulus, terms: BTreeMap::from([(Variable::Share { sharing, share }, 1)]) };
        }
        let unit = |is_negative: bool| if is_negative { modulus - 1 } else { 1 };
        let first = secret.subtracted[0];
        let mut terms = BTreeMap::from([(Variable::Secret { sharing }, unit(first))]);
        for (share, &subtracted) in (0..).zip(&secret.subtracted).skip(1) {
            terms.insert(Variable::Share { sharing, share }, unit(subtracted == first));
        }
        Form { modulus, terms }
    }

    pub fn add_multiple(&mut self, factor: u64, other: &Form) {
        for (&variable, &coefficient) in &other.terms {
            let old = self.terms.get(&variable).unwrap_or(&0);
            match (old + factor * coefficient) % self.modulus {
                0 => self.terms.remove(&variable),
                sum => self.terms.insert(variable, sum),
            };
        }
    }

    /// A uniform variable that makes the form uniform, with its coefficient.
    fn pivot(&self) -> Option<(Variable, u64)> {
        let mut terms = self.terms.iter().rev().map(|(&variable, &coefficient)| (variable, coefficient));
        terms.find(|&(variable, coefficient)| {
            !matches!(variable, Variable::Secret { .. }) && greatest_divisor(coefficient, self.modulus) == 1
        })
    }

    fn has_secret(&self) -> bool {
        self.terms.keys().any(|variable| matches!(variable, Variable::Secret { .. }))
    }
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    match b {
        0 => a,
        _ => greatest_divisor(b, a % b),
    }
}

/// Whether elimination shows that the forms' joint distribution depends on no secret.
pub fn hide_the_secrets(mut forms: Vec<Form>) -> bool {
    while forms.iter().any(Form::has_secret) {
        let found = forms.iter().enumerate().find_map(|(index, form)| Some((index, form.pivot()?)));
        let Some((index, (variable, unit))) = found else { return false };
        // Once no other form holds the variable, this one is uniform and independent of them.
        let hidden = forms.swap_remove(index);
        for form in &mut forms {
            if let Some(&coefficient) = form.terms.get(&variable) {
                let mut cleared = Form::zero(form.modulus);
                cleared.add_multiple(unit, form);
                cleared.add_multiple(form.modulus - coefficient, &hidden);
                *form = cleared;
            }
        }
    }
    true
}
